/* What the store and its binaries know of each other. */
#pragma once

#include "binary/binary.h"
#include "binary/elf_image.h"
#include "binary/kernel_symbols.h"

/* Copies the identity. `search` is the store's own. */
Binary *binary_new(BinaryStore *store, const BinarySearch *search, const BinaryIdentity *identity);
void binary_free(Binary *binary);

const BinaryIdentity *binary_identity(const Binary *binary);

/* NULL if there is no file. */
const ElfImage *binary_image(Binary *binary, ElfRole role);

/* The store's kernels, in the order in which they were first asked for. NULL after the last. */
Binary *binary_store_kernel(BinaryStore *store, size_t index);
