#include "base/model_error.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace weir {

ModelError::ModelError(const Component& block, const std::string& what)
    : std::runtime_error(block.path() + ": the model " + what), block_(&block) {}

const char* ModelError::mistake() const { return what() + block_->path().size() + 2; }

void rethrow_from(const Component* block) {
  if (block == nullptr) throw;
  try {
    throw;
  } catch (const ModelError&) {
    throw;
  } catch (const InputError&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw ModelError(*block, fmt::format("threw an exception: {}", error.what()));
  } catch (...) {
    throw ModelError(*block, "threw an exception that is no std::exception");
  }
}

void reject_choice(const Component& block, const char* thing, std::size_t index, std::size_t count) {
  throw ModelError(block, fmt::format("chose {} {}, but the last is {}", thing, index, count - 1));
}

}  // namespace weir
