// For a large object of which little may ever be touched.
#pragma once

#include <memory>
#include <new>
#include <sys/mman.h>

namespace vpusim {

template <class T>
struct UnmapPages {
  void operator()(T* object) const {
    std::destroy_at(object);
    munmap(object, sizeof(T));
  }
};

template <class T>
using OnZeroPages = std::unique_ptr<T, UnmapPages<T>>;

/// Whatever its constructor does not set is 0, and costs nothing until it is used.
template <class T>
OnZeroPages<T> makeOnZeroPages() {
  void* const pages = mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return OnZeroPages<T>(new (pages) T);
}

}  // namespace vpusim
