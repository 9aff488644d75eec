// The arithmetic behind THUG's files, which workbench/engine/thug claims and is run against.
#include "runtime.h"

namespace Crc {

NOINLINE unsigned Extend(unsigned crc, const char* text) {
    for (; *text; ++text) {
        unsigned char byte = *text;
        if (byte >= 'A' && byte <= 'Z') byte += 'a' - 'A';
        if (byte == '/') byte = '\\';
        crc ^= byte;
        for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320u : 0);
    }
    return crc;
}

NOINLINE unsigned FromString(const char* text) { return Extend(0xFFFFFFFFu, text); }

}  // namespace Crc

namespace Lzss {

NOINLINE unsigned RingStart(unsigned char low, unsigned char high) {
    return low + 16 * (high & 0xF0);
}

}  // namespace Lzss

namespace Texture {

NOINLINE unsigned SwizzledIndex(unsigned x, unsigned y, unsigned width, unsigned height) {
    unsigned index = 0, place = 1;
    for (unsigned bit = 1; bit < width || bit < height; bit *= 2) {
        if (bit < width) {
            if (x & bit) index += place;
            place *= 2;
        }
        if (bit < height) {
            if (y & bit) index += place;
            place *= 2;
        }
    }
    return index;
}

}  // namespace Texture
