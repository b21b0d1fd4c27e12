// The few traits that templated helpers lean on; <cuda/std/type_traits> has the rest.
#pragma once

// clang-format off
namespace std {

template <class T, T v> struct integral_constant { static constexpr T value = v; };
template <bool v> using bool_constant = integral_constant<bool, v>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <class A, class B> constexpr bool is_same_v = nancast_compat::same<A, B>;
template <class T> constexpr bool is_floating_point_v = nancast_compat::floating<T>;
template <class T> constexpr bool is_integral_v = nancast_compat::integer<T>;
template <class T> constexpr bool is_arithmetic_v = nancast_compat::number<T>;
template <class A, class B> struct is_same : bool_constant<is_same_v<A, B>> {};
template <class T> struct is_floating_point : bool_constant<is_floating_point_v<T>> {};
template <class T> struct is_integral : bool_constant<is_integral_v<T>> {};
template <class T> struct is_arithmetic : bool_constant<is_arithmetic_v<T>> {};

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool v, class T = void> using enable_if_t = typename enable_if<v, T>::type;

template <bool, class A, class B> struct conditional { using type = A; };
template <class A, class B> struct conditional<false, A, B> { using type = B; };
template <bool v, class A, class B> using conditional_t = typename conditional<v, A, B>::type;

}  // namespace std
// clang-format on
