#include "pgobench/metrics/evaluation.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numbers>
#include <numeric>

#include <fmt/format.h>

#include "pgobench/metrics/clock_offset.h"
#include "pgobench/metrics/mounting.h"

namespace pgo {
namespace {

constexpr std::string_view kFit = "fit";

// The numbers of an option such as "0.8,0,0", of which there must be one of `counts`.
std::vector<double> NumbersOfOption(const Options& options, const std::string& name,
                                    std::initializer_list<std::size_t> counts,
                                    std::string_view form) {
  std::string text = options.String(name);
  std::ranges::replace(text, ',', ' ');
  std::vector<double> numbers;
  for (const std::string& word : SplitWords(text)) numbers.push_back(ToReal(word).value_or(NAN));
  if (std::ranges::count(counts, numbers.size()) == 0 ||
      !std::ranges::all_of(numbers, [](double number) { return std::abs(number) <= 1e18; })) {
    throw InputError(
        fmt::format("{} must be {}, or fit, not {}", name, form, Quoted(options.String(name))));
  }
  return numbers;
}

Pose GivenMounting(const Options& options) {
  Pose mounting;
  if (options.String("body_turn") != kFit) {
    const std::vector<double> v =
        NumbersOfOption(options, "body_turn", {3, 4}, "roll,pitch,yaw in degrees or qx,qy,qz,qw");
    constexpr double kRadians = std::numbers::pi / 180;
    mounting.rotation = v.size() == 4
                            ? Rotation(v[3], v[0], v[1], v[2])
                            : FromEuler(kRadians * v[0], kRadians * v[1], kRadians * v[2]);
    if (std::abs(mounting.rotation.norm() - 1) > 0.05)
      throw InputError("body_turn has four numbers, but they are not a unit quaternion");
    mounting.rotation.normalize();
  }
  if (options.String("lever_arm") != kFit) {
    const std::vector<double> v = NumbersOfOption(options, "lever_arm", {3}, "x,y,z in metres");
    mounting.translation = {v[0], v[1], v[2]};
  }
  return mounting;
}

std::string ChooseAssociation(const Trajectory& estimate, const Trajectory& reference) {
  if (!estimate.times.empty() && !reference.times.empty()) {
    // GTSAM's keys, written as times, are too large for a double to tell apart.
    const bool keys = !estimate.ids.empty() && !reference.ids.empty() &&
                      std::isalpha(RobotOf(estimate.ids.back()));
    return keys ? "id" : "time";
  }
  if (!estimate.ids.empty() && !reference.ids.empty()) return "id";
  if (estimate.poses.size() == reference.poses.size()) return "order";
  throw InputError(fmt::format(
      "the estimate has {} and the reference {}, and they share neither times nor ids; give "
      "--estimate-times or --reference-times, or --associate id if row k is pose k",
      Counted(estimate.poses.size(), "pose"), reference.poses.size()));
}

std::vector<PoseId> RowNumbers(const Trajectory& trajectory) {
  std::vector<PoseId> rows(trajectory.poses.size());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

MatchedPoses PosesOfMatches(const Trajectory& estimate, const Trajectory& reference,
                            const Matches& matches) {
  return {SelectPoses(estimate.poses, matches.estimate),
          SelectPoses(reference.poses, matches.reference)};
}

double TimeOffsetOf(const Trajectory& estimate, const Trajectory& reference,
                    const Options& options) {
  if (options.String("time_offset") != kFit)
    return NumbersOfOption(options, "time_offset", {1}, "a number of seconds")[0];
  if (const auto offset = FindClockOffset(estimate, reference)) return offset->seconds;
  throw InputError(
      "no one time offset makes the two motions agree: they are too short, too steady, too "
      "repetitive or too different; give --time-offset in seconds");
}

MatchedPoses MatchTimes(const Trajectory& estimate, const Trajectory& reference,
                        const Options& options, Evaluation* result) {
  if (estimate.times.empty() || reference.times.empty()) {
    throw InputError(fmt::format("the {0} has no times; give them with --{0}-times",
                                 estimate.times.empty() ? "estimate" : "reference"));
  }
  const double tolerance = options.Real("max_time_difference");
  const double offset = result->time_offset = TimeOffsetOf(estimate, reference, options);
  // A fitted offset is no whole number of periods, so the stamps need not meet.
  result->interpolated = options.Bool("interpolate") || options.Given("max_gap") ||
                         options.String("time_offset") == kFit;
  MatchedPoses matched =
      result->interpolated
          ? MatchByInterpolation(estimate, reference, offset, options.Real("max_gap"), tolerance)
          : PosesOfMatches(estimate, reference,
                           MatchByTime(estimate.times, reference.times, tolerance, offset));
  const std::optional<Disagreement> clock = options.Given("time_offset") || options.Bool("as_given")
                                                ? std::nullopt
                                                : ClockDisagreement(estimate, reference, tolerance);
  if (clock) result->withheld.push_back(*clock);
  if (!matched.estimate.empty()) return matched;
  const bool overlap = estimate.times.front() + offset < reference.times.back() &&
                       reference.times.front() < estimate.times.back() + offset;
  throw InputError(fmt::format(
      "no times match within {} s: the estimate runs from {} to {} s, and the reference from {} to "
      "{} s; {}",
      tolerance, estimate.times.front(), estimate.times.back(), reference.times.front(),
      reference.times.back(),
      clock                  ? clock->message
      : !overlap             ? "give --time-offset, in seconds or as fit, or see --associate"
      : result->interpolated ? "see --max-gap"
                             : "give --interpolate to compare between the stamps"));
}

MatchedPoses MatchPoses(const Trajectory& estimate, const Trajectory& reference,
                        const Options& options, Evaluation* result) {
  std::string& association = result->association = options.String("associate");
  if (association == "auto") association = ChooseAssociation(estimate, reference);
  if (association == "time") return MatchTimes(estimate, reference, options, result);
  for (const char* option : {"time_offset", "max_time_difference", "interpolate", "max_gap"}) {
    if (options.Given(option)) {
      throw InputError(
          fmt::format("{} needs times, but these poses are matched by {}", option, association));
    }
  }
  if (association == "order" && estimate.poses.size() != reference.poses.size()) {
    throw InputError(fmt::format(
        "matching by order needs equal lengths, but the estimate has {} and the reference {}",
        Counted(estimate.poses.size(), "pose"), reference.poses.size()));
  }
  const auto ids_of = [&](const Trajectory& trajectory) {
    return association == "order" || trajectory.ids.empty() ? RowNumbers(trajectory)
                                                            : trajectory.ids;
  };
  const Matches matches = MatchById(ids_of(estimate), ids_of(reference));
  if (!matches.estimate.empty()) return PosesOfMatches(estimate, reference, matches);
  throw InputError("the estimate and the reference have no id in common; see --associate");
}

void CheckMatchCount(std::size_t shorter, Alignment alignment, Evaluation* result) {
  const int matched = result->matched;
  const bool by_stamps = result->association == "time" && !result->interpolated;
  if (alignment != Alignment::kNone && matched < (alignment == Alignment::kOrigin ? 2 : 3)) {
    throw InputError(fmt::format(
        "only {} matched by {}, so aligning would hide the error; see {}--associate and --align",
        Counted(matched, "pose"), result->association, by_stamps ? "--interpolate, " : ""));
  }
  if (2 * matched >= shorter) return;
  result->notices.push_back(
      fmt::format("only {} of {} poses matched, and the errors are of those alone{}", matched,
                  shorter, by_stamps ? "; see --interpolate" : ""));
}

// Whether a side's orientations are real. If not, the figures that need them are withheld.
bool CheckOrientations(const std::string& side, const Trajectory& trajectory, const Poses& poses,
                       const Poses& other, const Options& options, Evaluation* result) {
  const bool placeholders = trajectory.has_orientations && !options.Bool("as_given") &&
                            HasPlaceholderOrientations(poses, other);
  if (trajectory.has_orientations && !placeholders) return true;
  const std::string cause = fmt::format(
      placeholders
          ? fmt::runtime("the {}'s orientations never change, so they are taken for placeholders")
          : fmt::runtime("the {} has no orientations"),
      side);
  if (options.String("align") == "origin")
    throw InputError(cause + ", and --align origin needs them");
  if (options.String("body_turn") == kFit)
    throw InputError(cause + ", and --body-turn fit needs them");
  if (side == "estimate" && options.Given("lever_arm"))
    throw InputError(cause + ", and --lever-arm needs them");
  result->withheld.push_back({"no-orientations", cause, kFiguresOfOrientation});
  return false;
}

// A lever arm is in metres, so moving a monocular estimate along it needs the scale that is sought.
Poses AlignedBody(const MatchedPoses& matched, Alignment alignment, Evaluation* result) {
  Pose& transform = result->alignment;
  transform = AlignmentTransform(matched.estimate, matched.reference, alignment);
  for (int round = 0;; ++round) {
    const double scale = transform.scale > 0 ? transform.scale : 1;
    const Poses body = Unmounted(matched.estimate, result->mounting, scale);
    transform = AlignmentTransform(body, matched.reference, alignment);
    if (std::abs(transform.scale - scale) <= 1e-13 * scale || round == 100)
      return Transformed(transform, body);
  }
}

PosePairs ChoosePairs(const Poses& estimate, const Poses& reference, const Options& options) {
  const double delta = options.Real("delta");
  if (options.String("delta_unit") == "metres") {
    return PairsByDistance(options.Bool("pairs_from_reference") ? reference : estimate, delta,
                           options.Bool("all_pairs"));
  }
  if (delta != std::floor(delta))
    throw InputError("--delta in frames must be a whole number; see --delta-unit");
  return PairsByFrames(estimate.size(), static_cast<int>(delta), options.Bool("all_pairs"));
}

void MeasureAligned(const Poses& aligned, const Poses& truth, const Options& options,
                    Evaluation* result) {
  PoseErrors absolute = AbsoluteErrors(aligned, truth);
  PoseErrors relative = RelativeErrors(aligned, truth, ChoosePairs(aligned, truth, options));
  result->kitti = KittiDriftOf(aligned, truth);
  for (const Disagreement& each : result->withheld) {
    if (each.figures & kAteTranslation) std::ranges::fill(absolute.translation, NAN);
    if (each.figures & kAteRotation) std::ranges::fill(absolute.rotation, NAN);
    if (each.figures & kRelativeTranslation)
      std::ranges::fill(relative.translation, result->kitti.translation = NAN);
    if (each.figures & kRelativeRotation)
      std::ranges::fill(relative.rotation, result->kitti.rotation = NAN);
  }
  result->kuemmerle = KuemmerleErrorOf(relative);
  result->ate_translation = SummarizeErrors(std::move(absolute.translation));
  result->ate_rotation = SummarizeErrors(std::move(absolute.rotation));
  result->rpe_translation = SummarizeErrors(std::move(relative.translation));
  result->rpe_rotation = SummarizeErrors(std::move(relative.rotation));
}

}  // namespace

OptionSpecs EvaluationOptionSpecs() {
  return {{.name = "associate",
           .default_value = "auto",
           .help = "How poses are matched. Under id, a file without ids numbers its rows from 0",
           .choices = {"auto", "time", "id", "order"}},
          {"max_time_difference", 0.01, "Seconds by which matched times may differ", 0, 1e18},
          {"time_offset", "0", "Seconds to add to the estimate's times, or fit to find them"},
          {"interpolate", false, "Interpolate the faster trajectory at the times of the slower"},
          {"max_gap", 0.0, "The longest gap to interpolate across, in seconds; 0 is three periods",
           0, 1e18},
          {"invert_estimate", false, "The estimate's poses take the world to the body"},
          {"invert_reference", false, "The reference's poses take the world to the body"},
          {"body_turn", "0,0,0",
           "The estimate's axes in the reference's body: roll,pitch,yaw in degrees, qx,qy,qz,qw, "
           "or fit"},
          {"lever_arm", "0,0,0",
           "Where the estimate's sensor sits in the reference's body: x,y,z in metres, or fit"},
          {.name = "align",
           .default_value = "se",
           .help = "How the estimate is moved onto the reference",
           .choices = AlignmentNames()},
          {"delta", 1.0, "How far apart the poses of an RPE pair are", kPositive, 1e9},
          {.name = "delta_unit",
           .default_value = "frames",
           .help = "The unit of --delta",
           .choices = {"frames", "metres"}},
          {"all_pairs", false, "Start an RPE pair at every pose, rather than end to end"},
          {"pairs_from_reference", false,
           "Measure --delta in metres along the reference, rather than the estimate"},
          {"as_given", false, "Withhold nothing for a difference of clocks, frames or scale"}};
}

Evaluation Evaluate(Trajectory estimate, Trajectory reference, const Options& options) {
  if (estimate.poses.empty() || reference.poses.empty())
    throw InputError("a trajectory has no poses");
  if (options.Bool("invert_estimate"))
    std::ranges::transform(estimate.poses, estimate.poses.begin(), Inverse);
  if (options.Bool("invert_reference"))
    std::ranges::transform(reference.poses, reference.poses.begin(), Inverse);
  Evaluation result{.mounting = GivenMounting(options)};
  const Alignment alignment = ParseAlignment(options.String("align"));
  const MatchedPoses matched = MatchPoses(estimate, reference, options, &result);
  const bool same_clock = result.withheld.empty();
  result.matched = matched.estimate.size();
  CheckMatchCount(std::min(estimate.poses.size(), reference.poses.size()), alignment, &result);

  Conventions conventions{
      .estimate_format = estimate.format,
      .reference_format = reference.format,
      .estimate_oriented = CheckOrientations("estimate", estimate, matched.estimate,
                                             matched.reference, options, &result),
      .reference_oriented = CheckOrientations("reference", reference, matched.reference,
                                              matched.estimate, options, &result),
      .alignment = alignment};
  const MountingUnknowns unknowns{.turn = options.String("body_turn") == kFit,
                                  .lever_arm = options.String("lever_arm") == kFit,
                                  .scale = alignment == Alignment::kSimilarity,
                                  .oriented = conventions.reference_oriented};
  if (unknowns.turn || unknowns.lever_arm)
    result.mounting = FitMounting(matched, unknowns, result.mounting).mounting;
  conventions.mounting = result.mounting;
  if (same_clock && !options.Bool("as_given")) {
    for (Disagreement& each : FrameDisagreements(matched, conventions))
      result.withheld.push_back(std::move(each));
  }
  MeasureAligned(AlignedBody(matched, alignment, &result), matched.reference, options, &result);
  return result;
}

}  // namespace pgo
