#include "program/capture/capture.h"

#include <cstring>

#include "base/error.h"
#include "program/capture/serialisation.h"
#include "program/capture/stamps.h"

namespace nancast::program {
namespace {

Path capture_file(const Path& folder, uint64_t launch, std::string_view extension) {
    return folder / fmt::format("{}.{}", launch, extension);
}

}  // namespace

CaptureWriter::CaptureWriter(const Path& folder, uint64_t launch)
    : path_(capture_file(folder, launch, "cbor")),
      data_(capture_file(folder, launch, "data"), std::ios::binary) {
    capture.launch = launch;
}

Blob CaptureWriter::add(std::span<const std::byte> bytes) {
    if (bytes.empty()) return {};
    const Blob blob{end_, bytes.size()};
    data_.seekp(static_cast<std::streamoff>(blob.offset));
    data_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    end_ += (bytes.size() + Blob::alignment - 1) / Blob::alignment * Blob::alignment;
    size_ += bytes.size();
    return blob;
}

void CaptureWriter::commit() {
    if (!data_.flush()) fail("its capture can't be written: {}", std::strerror(errno));
    std::string bytes;
    nlohmann::json::to_cbor(capture, bytes);
    write_file(path_, bytes);
}

SavedCapture::SavedCapture(const Path& in, uint64_t number)
    : Capture(
          nlohmann::json::from_cbor(read_file(capture_file(in, number, "cbor"))).get<Capture>()),
      folder(in),
      data(capture_file(in, number, "data")) {}

const CapturedMemory* SavedCapture::memory_at(uint64_t address) const {
    for (const CapturedMemory& piece : memory) {
        if (address - piece.address < piece.before.size) return &piece;
    }
    return nullptr;
}

uint32_t SavedCapture::stamp_before(uint64_t address) const {
    const CapturedMemory* piece = memory_at(address);
    if (piece == nullptr || piece->stamps_before.size == 0) return stamp::unknown;
    return view<uint32_t>(piece->stamps_before)[(address - piece->address) / 4];
}

std::optional<uint32_t> Capture::thread_with(uint32_t stamp) const {
    const uint32_t number = stamp - first_stamp;
    return stamp >= first_stamp && number < thread_count() ? std::optional(number) : std::nullopt;
}

}  // namespace nancast::program
