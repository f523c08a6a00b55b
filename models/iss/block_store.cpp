#include "iss/block_store.hpp"

#include "iss/interpreter.hpp"
#include "iss/x86/translator.hpp"

namespace weir::iss {

std::shared_ptr<BlockStore> BlockStore::shared(const BlockRules& rules) {
  static std::vector<std::weak_ptr<BlockStore>> stores;
  std::erase_if(stores, [](const auto& store) { return store.expired(); });
  for (const auto& candidate : stores) {
    auto store = candidate.lock();
    if (store->rules_ == rules && !store->full()) return store;
  }
  auto store = std::make_shared<BlockStore>(rules);
  stores.push_back(store);
  return store;
}

BlockStore::BlockStore(BlockRules rules)
    : rules_(std::move(rules)),
      engine_(rules_.engine == EngineKind::translator ? x86::make_translator(rules_)
                                                      : std::make_unique<Interpreter>()) {}

const Block& BlockStore::link(JumpTable& jumps, BlockKey key, std::span<const std::byte> code,
                              const PipelineTiming& pipeline) {
  const uint32_t number = numbers_.hint(key);
  if (number >= newest_.size()) newest_.resize(numbers_.size());
  const Version& version = version_for(newest_[number], key, code, pipeline);
  jumps.put(number, engine_->latest(version.entry));
  return version.block;
}

const BlockStore::Version& BlockStore::version_for(const Version*& newest, BlockKey key,
                                                   std::span<const std::byte> code, const PipelineTiming& pipeline) {
  // Bounds the search where a guest keeps generating code at one address.
  constexpr int kVersionsToTry = 64;

  const Version* version = newest;
  for (int tried = 0; version != nullptr && tried < kVersionsToTry; ++tried, version = version->older) {
    if (version->block.matches(code)) return *version;
  }
  Version& added = versions_.emplace_back(Version{Block(key, code, rules_, pipeline), nullptr, newest});
  added.entry = engine_->prepare(added.block, numbers_);
  ops_ += added.block.ops.size();
  newest = &added;
  return added;
}

}  // namespace weir::iss
