/* libFuzzer's entry point. $HOTLENS_FUZZ_TARGET names the target, and the current folder is its stage. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
