#include "config/yaml.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <sstream>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/text_file.hpp"

namespace weir {
namespace {

constexpr std::uint64_t kMostYamlBytes = 16 << 20;
constexpr std::size_t kMostDepth = 32;
// Bounds the tree's memory, however aliases multiply it.
constexpr std::size_t kMostTreeBytes = 256 << 20;

// The parser knows LF and CRLF, but not a lone CR.
std::string with_known_line_ends(std::string text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

// The usual causes of a syntax error, of which some cannot be seen.
std::string hint_for(const std::string& source, int line_number) {
  std::istringstream lines(source);
  std::string line;
  std::string before;
  for (int i = 0; i <= line_number; ++i) {
    before = line;
    std::getline(lines, line);
  }
  if (line.starts_with("```")) return "; remove the Markdown fence";
  if (line.find("\u00a0") != std::string::npos) return "; the line has a no-break space, where YAML needs a plain one";
  if (before.find(":\u00a0") != std::string::npos) return "; the line before has a no-break space after its colon";
  if (line.find('\t') != std::string::npos) return "; the line has a tab, and YAML is indented with spaces";
  if (line.find("${") != std::string::npos) return "; inside [...] or {...}, put a value with ${name} in quotes";
  return "";
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  // With no path, every place is `where`.
  TreeBuilder(const std::filesystem::path& path, const std::string& where, const std::string& source)
      : path_(path), where_(where), base_(path.parent_path().string()), source_(source) {}

  Yaml take() { return std::move(root_); }

  std::string place(const YAML::Mark& mark) const {
    return path_.empty() ? where_ : fmt::format("{}:{}:{}", path_.string(), mark.line + 1, mark.column + 1);
  }

 private:
  struct Open {
    Yaml node;
    YAML::anchor_t anchor;
    std::size_t spent_before;
    std::optional<Value> key = {};
    std::map<std::string, std::string> seen = {};
  };

  struct Anchored {
    Yaml node;
    std::size_t cost;
  };

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(started_, true)) throw InputError(place(mark), "a second YAML document starts here; keep one");
  }
  void OnDocumentEnd() override {}

  // The parser drops the spelling of a null, but `pattern: null` is text to us.
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const std::string_view rest = std::string_view(source_).substr(std::min<std::size_t>(source_.size(), mark.pos));
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t\r\n,]}"));
    OnScalar(mark, "", anchor, word == "~" || lower_case(word) == "null" ? std::string(word) : "");
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (tag.starts_with('!') && source_[std::min<std::size_t>(source_.size(), mark.pos)] == '!')
      throw InputError(place(mark), "YAML would drop the '!' that starts this value; put the value in quotes");
    if (tag == "?" && text.find(":\u00a0") != std::string::npos)
      throw InputError(place(mark), "a no-break space follows the colon; use a plain one, or put the text in quotes");
    const std::size_t before = spent_;
    finish(make(mark, Yaml::Shape::scalar, text), anchor, before);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw InputError(place(mark), "this alias is inside what it refers to");
    spend(found->second.cost, place(mark));
    if (open_.size() + depth_of(found->second.node) > kMostDepth) throw too_deep(mark);
    finish(found->second.node, YAML::NullAnchor, spent_);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, Yaml::Shape::list, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, Yaml::Shape::map, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  static std::size_t depth_of(const Yaml& node) {
    std::size_t depth = 0;
    for (const Yaml& item : node.items) depth = std::max(depth, depth_of(item) + 1);
    return depth;
  }

  InputError too_deep(const YAML::Mark& mark) const {
    return {place(mark), fmt::format("the nesting is deeper than the limit of {}", kMostDepth)};
  }

  void spend(std::size_t bytes, const std::string& where) {
    spent_ += bytes;
    if (spent_ > kMostTreeBytes)
      throw InputError(
          where, "the file is too large once it is read and its aliases are expanded: the limit is 256 MiB of memory");
  }

  Yaml make(const YAML::Mark& mark, Yaml::Shape shape, const std::string& text) {
    Yaml node{shape, {text, place(mark), base_}};
    spend(2 * sizeof(Yaml) + text.size() + 16 * node.value.where.size(), node.value.where);
    return node;
  }

  void open(const YAML::Mark& mark, Yaml::Shape shape, YAML::anchor_t anchor) {
    if (open_.size() >= kMostDepth) throw too_deep(mark);
    const std::size_t before = spent_;
    open_.push_back({make(mark, shape, ""), anchor, before});
  }

  // `<<: *base` brings in the entries that the map does not have itself.
  static void apply_merge_key(Open& map) {
    std::vector<Yaml>& entries = map.node.items;
    const auto key = std::find_if(entries.begin(), entries.end(), [](const Yaml& entry) { return entry.key == "<<"; });
    const std::vector<Yaml> bases = key->is(Yaml::Shape::list) ? key->items : std::vector{*key};
    entries.erase(key);
    std::vector<Yaml> merged;
    for (const Yaml& base : bases) {
      for (const Yaml& entry : base.entries("what '<<' merges")) {
        if (map.seen.emplace(entry.key, entry.key_where).second) merged.push_back(entry);
      }
    }
    entries.insert(entries.begin(), merged.begin(), merged.end());
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    if (done.seen.contains("<<")) apply_merge_key(done);
    finish(std::move(done.node), done.anchor, done.spent_before);
  }

  void finish(Yaml node, YAML::anchor_t anchor, std::size_t spent_before) {
    if (anchor != YAML::NullAnchor) {
      anchors_.insert_or_assign(anchor, Anchored{node, spent_ - spent_before});
      spend(spent_ - spent_before, node.value.where);
    }
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }
    Open& outer = open_.back();
    if (outer.node.is(Yaml::Shape::map) && !outer.key) {
      outer.key = node.scalar("a key");
      const auto [first, is_new] = outer.seen.emplace(outer.key->text, outer.key->where);
      if (is_new) return;
      throw InputError(outer.key->where,
                       fmt::format("duplicate key '{}'; it is also at {}", first->first, first->second));
    }
    if (const std::optional<Value> key = std::exchange(outer.key, std::nullopt)) {
      node.key = key->text;
      node.key_where = key->where;
      if (node.is(Yaml::Shape::scalar) && node.value.text.empty()) node.value.where = key->where;
    }
    outer.node.items.push_back(std::move(node));
  }

  const std::filesystem::path& path_;
  const std::string& where_;
  std::filesystem::path base_;
  const std::string& source_;
  bool started_ = false;
  std::size_t spent_ = 0;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Anchored> anchors_;
  Yaml root_;
};

Yaml parse(const std::filesystem::path& path, const std::string& where, const std::string& source) {
  std::istringstream stream(source);
  TreeBuilder builder(path, where, source);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw InputError(builder.place(error.mark),
                     "this is not valid YAML: " + error.msg + hint_for(source, error.mark.line));
  }
  Yaml root = builder.take();
  if (root.value.where.empty()) root.value.where = builder.place({});
  return root;
}

void emit(YAML::Emitter& out, const Yaml& node, const std::function<Value(const Value&)>& change) {
  if (node.is(Yaml::Shape::scalar)) return void(out << change(node.value).text);
  const bool is_map = node.is(Yaml::Shape::map);
  out << YAML::Flow << (is_map ? YAML::BeginMap : YAML::BeginSeq);
  for (const Yaml& item : node.items) emit(is_map ? out << YAML::Key << item.key << YAML::Value : out, item, change);
  out << (is_map ? YAML::EndMap : YAML::EndSeq);
}

}  // namespace

std::string Yaml::flow_text(const std::function<Value(const Value&)>& change) const {
  YAML::Emitter out;
  emit(out, *this, change);
  return out.c_str();
}

const Yaml* Yaml::find(std::string_view name) const {
  const auto found = std::find_if(items.begin(), items.end(), [&](const Yaml& item) { return item.key == name; });
  return found == items.end() ? nullptr : &*found;
}

const Value& Yaml::scalar(std::string_view what) const {
  if (!is(Shape::scalar)) throw InputError(value.where, fmt::format("{} must be a single value", what));
  return value;
}

Value Yaml::perhaps_fitted(std::string_view what) const {
  if (!is_fitted()) return scalar(what);
  allow_only("a fitted value", {"value", "fitted_to"});
  if (find("value") == nullptr) throw InputError(value.where, "write a fitted value as {value: X, fitted_to: CLAIM}");
  Value fitted = find("value")->scalar(what);
  fitted.fitted_to = find("fitted_to")->scalar("a claim").text;
  return fitted;
}

const std::vector<Yaml>& Yaml::entries(std::string_view what) const {
  if (is(Shape::list) || !value.text.empty()) {
    throw InputError(value.where, fmt::format("{} must be a map of 'key: value' entries", what));
  }
  return items;
}

const std::vector<Yaml>& Yaml::list(std::string_view what) const {
  if (is(Shape::map) || !value.text.empty()) throw InputError(value.where, fmt::format("{} must be a list", what));
  return items;
}

void Yaml::allow_only(std::string_view what, const std::vector<std::string>& keys) const {
  for (const Yaml& entry : entries(what)) {
    if (std::find(keys.begin(), keys.end(), entry.key) != keys.end()) continue;
    throw InputError(entry.key_where, fmt::format("{} has no key '{}'{}", what, entry.key, suggest(entry.key, keys)));
  }
}

Yaml read_yaml(const std::filesystem::path& path, const std::string& where) {
  const std::string source = with_known_line_ends(read_text_file(path, kMostYamlBytes, where));
  if (source.starts_with("\177ELF")) {
    throw InputError(where,
                     fmt::format("'{}' is a program, not a system file; weir exec runs programs", path.string()));
  }
  return parse(path, where, source);
}

Yaml parse_yaml(const Value& value) { return parse({}, value.where, value.text); }

}  // namespace weir
