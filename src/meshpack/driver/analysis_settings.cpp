#include <algorithm>

#include <fmt/core.h>

#include <meshpack/analysis/kinds.hpp>
#include <meshpack/deck/text.hpp>
#include <meshpack/driver/analysis_settings.hpp>
#include <meshpack/driver/mesh_settings.hpp>
#include <meshpack/driver/named_components.hpp>

namespace meshpack::detail {
namespace {

/// The keys of one output. What they ask for is checked after each of them, so that an error names
/// the one that caused it.
class AnalysisKeys {
 public:
  AnalysisKeys(Deck& deck, const std::string& block, const Declarations& program, int max_level = 0)
      : deck_(deck), block_(block), program_(program), choices_(named_components(program)) {
    deck.require(key("file_type"), !choices_.empty(), "this program has no variable to show");
    domain_ = read_domain(deck);
    domain_.max_level = max_level;
    domain_.spacings = program.spacings;
  }

  Picture picture(std::vector<std::string>& warnings) {
    const std::vector<std::string> names = read_variable_names(deck_, block_);
    if (names.size() > 1) {
      warnings.push_back(
          fmt::format("{}: a picture shows only the first, {}", key("variables"), names.front()));
    }
    const NamedComponent& shown =
        names.empty() ? choices_.front() : find_choice(deck_, key("variables"), choices_, names[0]);
    Picture result{shown.variable->variable, shown.component};
    check("variables", result);
    result.projection = deck_.get_or(key("projection"), false,
                                     "for png, show the integral along the axis, not a slice");
    result.axis = slice_axis();
    check("slice_axis", result);
    if (result.projection) {
      result.weight = weight("none");
      check("weight", result);
    } else {
      result.position = slice_position();
      check("slice_position", result);
    }
    result.log_scale = for_each_axis<bool>("log_scale", 1, log_help, {false})[0].value_or(false);
    result.minimum = for_each_axis<Real>("minimum", 1, minimum_help)[0];
    check("minimum", result);
    result.maximum = for_each_axis<Real>("maximum", 1, maximum_help)[0];
    check("maximum", result);
    result.outlines = deck_.get_or(key("outlines"), true, "for png, draw the blocks' outlines");
    return result;
  }

  Slice slice() {
    Slice result{variables()};
    check("variables", result);
    result.axis = slice_axis();
    result.position = slice_position();
    check("slice_position", result);
    result.level = level();
    check("level", result);
    return result;
  }

  Projection projection() {
    Projection result{variables()};
    check("variables", result);
    result.axis = slice_axis();
    result.level = level();
    check("level", result);
    result.weight = weight("none");
    check("weight", result);
    return result;
  }

  Profile profile() {
    Profile result{variables()};
    check("variables", result);
    const int axis =
        deck_.choose<int>(key("coordinate"), {{"radius", -1}, {"x1", 0}, {"x2", 1}, {"x3", 2}}, {},
                          "for a profile, what its bins divide");
    if (axis >= 0) result.axis = static_cast<Axis>(axis);
    for (int n = 0; n < 3 && axis < 0; ++n) {
      result.center[n] = deck_.get_or<Real>(fmt::format("{}/x{}_0", block_, n + 1), 0,
                                            "for a profile, where the radius is zero");
    }
    check("coordinate", result);
    result.bins = bins(1)[0];
    check(key_of_range(), result);
    result.weight = weight("volume");
    check("weight", result);
    return result;
  }

  Histogram histogram() {
    const std::vector<std::string> names = read_variable_names(deck_, block_);
    Histogram result{names.empty() ? std::vector{Components(choices_[0].variable->variable, 0)}
                                   : variables()};
    check("variables", result);
    result.bins = bins(each_component(result.variables).size());
    check(key_of_range(), result);
    result.weight = weight("volume");
    check("weight", result);
    return result;
  }

 private:
  static constexpr const char* log_help = "a logarithmic scale for png, or logarithmic bins";
  static constexpr const char* minimum_help =
      "the low end of the scale or the bins; by default that of the values";
  static constexpr const char* maximum_help = "the high end; by default that of the values";

  std::string key(const std::string& name) const { return block_ + "/" + name; }

  template <class Request>
  void check(const std::string& name, const Request& request) const {
    try {
      if constexpr (std::same_as<Request, Picture>) {
        request.validate(domain_);
      } else {
        checked_demand(request, domain_);
      }
    } catch (const InputError& error) {
      deck_.reject(key(name), error.what());
    }
  }

  /// The name of a variable stands for all of its components.
  Components components(const std::string& key_name, const std::string& name) const {
    const NamedComponent& choice = find_choice(deck_, key(key_name), choices_, name);
    const Variable& variable = choice.variable->variable;
    if (choice.name == variable.declaration().name()) return variable;
    return {variable, choice.component};
  }

  std::vector<Components> variables() {
    std::vector<Components> all;
    for (const std::string& name : read_variable_names(deck_, block_))
      all.push_back(components("variables", name));
    if (!all.empty()) return all;
    for (const Field& field : program_.fields) {
      if (!field.staggered()) all.emplace_back(field);
    }
    return all;
  }

  /// `unweighted` is the word for having no component as the weight.
  std::optional<Components> weight(const std::string& unweighted) {
    const std::string name = deck_.get_or(
        key("weight"), "",
        "a component; by default none for a projection, and volume for a profile or a histogram");
    if (name.empty() || lower_case(name) == unweighted) return {};
    return components("weight", name);
  }

  /// One value for each of the `axes`, or one for all of them, or none.
  template <class T>
  std::vector<std::optional<T>> for_each_axis(const std::string& name, std::size_t axes,
                                              const char* help, std::vector<T> fallback = {}) {
    const auto given = deck_.get_or(key(name), std::move(fallback), help);
    deck_.require(key(name), given.size() <= axes,
                  axes > 1                      ? "expected one value, or one for each component"
                  : std::is_floating_point_v<T> ? "expected one number; write 0.5 for 0,5"
                                                : "expected one value");
    std::vector<std::optional<T>> values(axes);
    for (std::size_t n = 0; n < axes && !given.empty(); ++n)
      values[n] = given[min(n, given.size() - 1)];
    return values;
  }

  std::optional<Axis> slice_axis() {
    const int axis =
        deck_.choose<int>(key("slice_axis"), {{"auto", -1}, {"x1", 0}, {"x2", 1}, {"x3", 2}}, -1,
                          "the normal of an image; auto is the last inactive axis, or else x3");
    return axis < 0 ? std::nullopt : std::optional(static_cast<Axis>(axis));
  }

  std::optional<Real> slice_position() {
    return for_each_axis<Real>("slice_position", 1,
                               "where a slice cuts; by default in the middle")[0];
  }

  std::optional<int> level() {
    return for_each_axis<int>("level", 1,
                              "for a slice or a projection, the level of its pixels; the root is "
                              "0, and the default is the finest")[0];
  }

  std::vector<Bins> bins(std::size_t axes) {
    const auto counts = for_each_axis<int>("bins", axes, "how many a profile or a histogram has");
    const auto least = for_each_axis<double>("minimum", axes, minimum_help);
    const auto greatest = for_each_axis<double>("maximum", axes, maximum_help);
    const auto logarithmic = for_each_axis<bool>("log_scale", axes, log_help, {false});
    std::vector<Bins> all;
    for (std::size_t n = 0; n < axes; ++n) {
      deck_.require(key("bins"), counts[n].value_or(1) > 0, "must be positive");
      all.push_back({counts[n], least[n], greatest[n], logarithmic[n].value_or(false)});
    }
    return all;
  }

  /// The ends of the bins and their scale can only be judged together.
  const char* key_of_range() const {
    return deck_.has(key("minimum"))   ? "minimum"
           : deck_.has(key("maximum")) ? "maximum"
                                       : "log_scale";
  }

  Deck& deck_;
  const std::string& block_;
  const Declarations& program_;
  std::vector<NamedComponent> choices_;
  MeshSpec domain_;
};

}  // namespace

Picture read_picture(Deck& deck, const std::string& block, const Declarations& program,
                     std::vector<std::string>& warnings) {
  return AnalysisKeys(deck, block, program).picture(warnings);
}

Analysis read_analysis(Deck& deck, const std::string& block, const std::string& type,
                       const Declarations& program, int max_level) {
  AnalysisKeys keys(deck, block, program, max_level);
  if (type == "slice") return keys.slice();
  if (type == "projection") return keys.projection();
  if (type == "profile") return keys.profile();
  return keys.histogram();
}

}  // namespace meshpack::detail
