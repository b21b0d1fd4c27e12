// Compilers spell the same computation differently for different cards. These steps give every
// later pass one spelling to understand. `contract` runs them, and they change no result.
#pragma once

#include "ptx/module.h"

namespace nancast::ptx {

/// Rewrites the compound float instructions of sm_100 and later as plain ones: arithmetic on a pair
/// of floats (.f32x2), min and max of three, and float arithmetic with 16-bit operands.
void lower_compound_floats(Function& function);

/// Rewrites each `cp.async` as loads and stores, so that passes can follow what it copies.
void lower_async_copies(Function& function);

/// Rewrites each instruction on .f16x2 or .bf16x2, atomics aside, as moves that unpack, one
/// instruction for each element, and a move that packs. It must follow contraction, because ptxas
/// fuses a packed product only with a packed sum, and a single one only with a single one.
void lower_packed_halves(Function& function);

/// Newer compilers copy a struct's four chars or two shorts as one word, which they take apart and
/// put together with arithmetic. That would pass for a use of members that were never written, so
/// this makes the load or store a vector again.
void restore_narrow_vectors(Function& function);

/// Newer compilers declare a float's register as .b32 or .b64, and load, store and move it as bits.
/// This finds the floats by what is done with them, and gives those registers and instructions
/// their types back. A value that is only ever copied stays untyped.
void recover_float_types(Module& module);

/// PTX stores a half, and a surface's texel, as an integer. This gives such a store of a number
/// that was just computed that number's type, and leaves its text. It must follow
/// `lower_packed_halves`.
void recover_stored_types(Function& function);

}  // namespace nancast::ptx
