#include "suite/matrix.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/system_spec.hpp"

namespace weir {
namespace {

bool is_key_of_hostless_case(const std::string& key, const Yaml& body) {
  return body.find("feed") != nullptr && (key == "image" || key == "handler");
}

}  // namespace

void MatrixChoice::add(const std::string& key, Value value) {
  expand(value.text, value.where);
  chosen_.push_back({.value = value, .key = key, .key_where = value.where});
}

std::string MatrixChoice::name() const {
  std::string name;
  for (const Yaml& entry : chosen_)
    name += fmt::format("{}{}={}", name.empty() ? "" : ",", entry.key, entry.value.text);
  return name;
}

Yaml MatrixChoice::put_into(Yaml body) {
  std::erase_if(body.items, [](const Yaml& item) { return item.key == "matrix" || item.key == "description"; });
  for (Yaml& item : body.items) expand(item);
  for (const Yaml& entry : chosen_) {
    if (!is_key_of_hostless_case(entry.key, body)) continue;
    std::erase_if(body.items, [&](const Yaml& item) { return item.key == entry.key; });
    body.items.push_back(entry);
  }
  return body;
}

std::vector<std::string> MatrixChoice::assignments(const Yaml& body) const {
  std::vector<std::string> assignments;
  for (const Yaml& entry : chosen_) {
    if (!is_key_of_hostless_case(entry.key, body) && !is_only_a_variable(entry.key, body))
      assignments.push_back(entry.key + "=" + entry.value.text);
  }
  return assignments;
}

// A key that nothing mentions goes to the run, which refuses it if it is misspelt.
bool MatrixChoice::is_only_a_variable(const std::string& key, const Yaml& body) const {
  if (!mentioned_.contains(key) || key.find('.') != std::string::npos) return false;
  const Yaml* system = body.find("system");
  try {
    return system == nullptr || !system_has_param(system->value, key);
  } catch (const InputError&) {
    return false;  // The run tells what is wrong with the system, and the other cases go on.
  }
}

void MatrixChoice::expand(Yaml& node) {
  expand(node.key, node.key_where);
  expand(node.value.text, node.value.where);
  for (Yaml& item : node.items) expand(item);
}

void MatrixChoice::expand(std::string& text, const std::string& where) {
  for (std::size_t at = 0, done = 0; (at = text.find("${", done)) != std::string::npos;) {
    if (at > done && text[at - 1] == '$') {
      text.erase(at, 1);
      done = at + 1;
      continue;
    }
    const std::size_t end = text.find('}', at);
    if (end == std::string::npos) throw InputError(where, "'${' lacks its '}'; for that text itself, write '$${'");
    const std::string key = text.substr(at + 2, end - at - 2);
    const auto entry = std::ranges::find(chosen_, key, &Yaml::key);
    if (entry == chosen_.end()) {
      std::vector<std::string> keys;
      std::ranges::transform(chosen_, std::back_inserter(keys), &Yaml::key);
      throw InputError(where, fmt::format("the case's matrix has no key '{}'{}", key,
                                          keys.empty() ? "; for the text '${', write '$${'" : suggest(key, keys)));
    }
    mentioned_.insert(key);
    text.replace(at, end + 1 - at, entry->value.text);
    done = at + entry->value.text.size();
  }
}

}  // namespace weir
