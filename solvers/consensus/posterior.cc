// One factorization serves all checks. Leaving out a kept edge needs the covariance of its two
// poses to many digits, which selected inversion gives. A cluster's rigid motion becomes a variable
// of its own, held near zero by a prior, and is checked by leaving that prior out. Candidates are
// not in the factor's pattern, so their covariances come from a few dozen posterior samples.
#include "pgobench/solvers/consensus/posterior.h"

#include <algorithm>
#include <random>

#include "pgobench/graph/residual.h"
#include "pgobench/solvers/gauge.h"
#include "pgobench/solvers/linear/pattern.h"
#include "pgobench/solvers/linear/samples.h"
#include "pgobench/solvers/linear/selected_inverse.h"
#include "pgobench/solvers/problem.h"
#include "pgobench/solvers/ridge.h"

namespace pgo::consensus {
namespace {

constexpr int kPosteriorSamples = 32;

// From the innovation's information Λ and pull Λν, by an LDLᵀ that takes the axis with the best
// power to expose a false loop first. `own` is the diagonal of the factor's own information, and a
// pivot below `resolution` times that is rounding, which checks nothing.
template <int N>
Check Decompose(Eigen::Matrix<double, N, N> information, Eigen::Matrix<double, N, 1> pull,
                const Eigen::Matrix<double, N, 1>& own, double resolution,
                const Eigen::Matrix<double, N, 1>& sizes) {
  Check check;
  for (; check.dof < N; ++check.dof) {
    int axis = -1;
    double best = 0;
    for (int k = 0; k < N; ++k) {
      const double spread = information(k, k) * sizes[k] * sizes[k];
      if (information(k, k) > resolution * own[k] && spread > best) {
        best = spread;
        axis = k;
      }
    }
    if (axis < 0) break;
    const Eigen::Matrix<double, N, 1> column = information.col(axis);
    const Eigen::Matrix<double, N, 1> ratios = column / column[axis];
    check.error[check.dof] = pull[axis] * pull[axis] / column[axis];
    check.spread[check.dof] = best;
    check.own_share = std::min(check.own_share, column[axis] / own[axis]);
    pull -= ratios * double{pull[axis]};
    information -= ratios.lazyProduct(column.transpose());
    information(axis, axis) = 0;
  }
  return check;
}

template <Group G>
class Posterior {
  using R = Residual<G>;
  static constexpr int kDof = R::kDof;
  using Square = typename R::Square;
  using Vector = typename R::Vector;
  using Jacobian = typename R::Jacobian;
  using Block = Eigen::Matrix<double, kDof, kDof>;
  using Step = Eigen::Matrix<double, kDof, 1>;

 public:
  Posterior(Workspace& kept, const Poses& poses, const Spreads& spreads,
            const std::vector<std::vector<int>>& clusters)
      : graph_(kept.graph()),
        cost_(kept.cost()),
        poses_(poses),
        spreads_(spreads),
        clusters_(clusters),
        cluster_of_(graph_.edges.size(), -1) {
    std::vector<BlockPair> pairs = EdgePairs(graph_);
    for (int c = 0; c < std::ssize(clusters); ++c) {
      for (const int k : clusters[c]) {
        cluster_of_[k] = c;
        pairs.push_back({graph_.edges[k].from, NodeOf(c)});
        pairs.push_back({graph_.edges[k].to, NodeOf(c)});
      }
    }
    const int nodes = NodeOf(static_cast<int>(clusters.size()));
    const auto pattern = clusters.empty() ? kept.pattern() : Analyze(nodes, std::move(pairs), kDof);
    NormalEquations equations(kDof, nodes, PairsOf(*pattern));
    Problem::Make(graph_, cost_)->Linearize(poses, {}, &equations);
    held_.resize(graph_.size());
    const Gauge gauge(graph_, {});
    for (const int pose : gauge.held_poses()) held_[pose] = true;
    AddClusters(&equations);
    factor_ = SupernodalCholesky::Make(pattern, kDof, Precision::kDouble, kept.threads());
    double ridge = LeastRidge(graph_);
    FactorizeWithRidge(factor_.get(), &equations.hessian, &ridge);
    // A well checked edge's innovation is thousands of times its residual, so what is left of the
    // way to the optimum matters.
    step_ = -equations.gradient;
    factor_->Solve(step_);
  }

  void CheckKept(Checks* checks) const {
    const SelectedInverse inverse(*factor_, kDof);
    const auto covariance = [&](int a, int b) -> Block {
      const auto is_held = [&](int node) { return node < graph_.size() && held_[node]; };
      if (is_held(a) || is_held(b)) return Block::Zero();
      return Eigen::Map<const Block>(inverse.At(a, b).data());
    };
    std::vector<int> degree(graph_.size());
    for (const Edge& edge : graph_.edges) ++degree[edge.from], ++degree[edge.to];
    for (const Prior& prior : graph_.priors) ++degree[prior.pose];

    const auto starts_stretch = [&](const Edge& edge) {
      const int next = std::max(edge.from, edge.to);
      return degree[std::min(edge.from, edge.to)] > 2 && next + 1 < graph_.size() &&
             degree[next] == 2 && degree[next + 1] == 2;
    };

    checks->edges.resize(graph_.edges.size());
    for (int k = 0; k < std::ssize(graph_.edges); ++k) {
      const Edge& edge = graph_.edges[k];
      if (edge.trusted && !starts_stretch(edge)) continue;
      Jacobian to;
      Vector e = R::Evaluate(cost_, edge.measurement, poses_[edge.from], poses_[edge.to], &to);
      const Jacobian from = R::JacobianFrom(to, poses_[edge.from], poses_[edge.to]);
      const int cluster = cluster_of_[k];
      const std::array<int, 3> nodes = {edge.from, edge.to, NodeOf(cluster)};
      const std::array<Jacobian, 3> jacobians = {
          from, to, cluster < 0 ? to : MotionJacobian(cluster, edge, to, from)};
      Square half = Square::Zero();  // The predicted residual's covariance is half + halfᵀ.
      for (int a = 0; a < (cluster < 0 ? 2 : 3); ++a) {
        e += jacobians[a].lazyProduct(StepOf(nodes[a]));
        Jacobian row = 0.5 * jacobians[a].lazyProduct(covariance(nodes[a], nodes[a]));
        for (int b = 0; b < a; ++b) row += jacobians[b].lazyProduct(covariance(nodes[b], nodes[a]));
        half += row.lazyProduct(jacobians[a].transpose());
      }
      checks->edges[k] = LeaveOut<R::kDim>(R::Weight(cost_, edge.information),
                                           half + half.transpose(), e, SizesFor(edge));
    }
    for (int c = 0; c < std::ssize(clusters_); ++c) {
      const Vector all = SizesFor(Middle(c));
      Step sizes = all.template head<kDof>();
      if constexpr (G == Group::kFourDof) sizes[3] = all[5];
      checks->clusters.push_back(
          LeaveOut<kDof>(priors_[c], covariance(NodeOf(c), NodeOf(c)), StepOf(NodeOf(c)), sizes));
    }
  }

  // The innovation is a logarithm, taken at the predicted pose: drift in heading bends the cloud of
  // positions into an arc, and in those coordinates the arc is still Gaussian.
  std::vector<Check> CheckCandidates(const std::vector<const Edge*>& candidates) const {
    std::vector<Block> scatter(candidates.size(), Block::Zero());
    std::mt19937_64 bits;  // The standard fixes its sequence.
    SampleRows samples;
    using Steps = Eigen::Matrix<double, kSamplesAtOnce, kDof>;
    const auto steps_of = [&](int pose) -> Steps {
      if (held_[pose]) return Steps::Zero();
      return samples.middleCols<kDof>(factor_->pattern().position[pose] * kDof);
    };
    for (int drawn = 0; !candidates.empty() && drawn < kPosteriorSamples; drawn += kSamplesAtOnce) {
      DrawSigns(factor_->pattern(), kDof, &bits, &samples);
      ColourSamples(*factor_, kDof, &samples);
      for (std::size_t c = 0; c < candidates.size(); ++c) {
        const int from = candidates[c]->from, to = candidates[c]->to;
        const auto lever = R::Lever(poses_[to].translation - poses_[from].translation);
        const Steps carried = steps_of(from);
        Steps relative = steps_of(to) - carried;
        relative.template leftCols<R::kSpace>() -=
            carried.template rightCols<R::kTurns>().lazyProduct(lever.transpose());
        scatter[c] += relative.transpose().lazyProduct(relative);
      }
    }
    std::vector<Check> checks;
    checks.reserve(candidates.size());
    for (std::size_t c = 0; c < candidates.size(); ++c) {
      const Edge& edge = *candidates[c];
      const Pose &from = poses_[edge.from], &to = poses_[edge.to];
      Jacobian jacobian;
      R::Evaluate(Cost::kDecoupled, Between(from, to), from, to, &jacobian);
      // With this divisor, the inverse of the estimate is unbiased.
      const Jacobian row = jacobian.lazyProduct(scatter[c]) / (kPosteriorSamples - kDof - 1);
      const Square predicted = row.lazyProduct(jacobian.transpose());
      const Square information = InnovationInformation(edge, predicted);
      const Vector innovation = R::Evaluate(Cost::kLog, edge.measurement, from, to);
      checks.push_back(Decompose<R::kDim>(information, information * innovation,
                                          R::Weight(cost_, edge.information).diagonal(), 1e-13,
                                          SizesFor(edge)));
    }
    return checks;
  }

 private:
  int NodeOf(int cluster) const { return graph_.size() + cluster; }
  Step StepOf(int node) const { return step_.segment<kDof>(node * kDof); }
  Vector SizesFor(const Edge& edge) const {
    return Eigen::Map<const Vector>(spreads_.OfSpan(edge.to - edge.from).data());
  }
  const Edge& Middle(int cluster) const {
    return graph_.edges[clusters_[cluster][clusters_[cluster].size() / 2]];
  }

  // Ω (I + ΣΩ)⁻¹, which is (Ω⁻¹ + Σ)⁻¹ even when Ω has no inverse.
  Square InnovationInformation(const Edge& edge, const Square& predicted) const {
    Square information = R::Weight(cost_, edge.information);
    if (cost_ == Cost::kG2o && (G == Group::kSe3 || G == Group::kFourDof)) {  // On half angles.
      information.template rightCols<3>() /= 2;
      information.template bottomRows<3>() /= 2;
    }
    // Σ is split into rank-one terms, and Sherman and Morrison's formula takes in each.
    Square rest = predicted;
    for (int k = 0; k < R::kDim; ++k) {
      const Vector column = rest.col(k);
      if (!(column[k] > 1e-14 * predicted(k, k))) continue;
      rest -= (column / column[k]).lazyProduct(column.transpose());
      const Vector pulled = information.lazyProduct(column);
      information -= (pulled / (column[k] + column.dot(pulled))).lazyProduct(pulled.transpose());
    }
    return information;
  }

  // For a factor of information Ω, whose residual e is predicted with covariance Σ by a posterior
  // that includes it: Λ = Ω − ΩΣΩ and Λν = Ωe.
  template <int N>
  static Check LeaveOut(const Eigen::Matrix<double, N, N>& weight,
                        const Eigen::Matrix<double, N, N>& covariance,
                        const Eigen::Matrix<double, N, 1>& residual,
                        const Eigen::Matrix<double, N, 1>& sizes) {
    constexpr double kCancellation = 1e-7;  // What the subtraction can resolve, as a share of Ω.
    const Eigen::Matrix<double, N, N> half = weight.lazyProduct(covariance);
    return Decompose<N>(weight - half.lazyProduct(weight), weight.lazyProduct(residual),
                        weight.diagonal(), kCancellation, sizes);
  }

  // A cluster's motion carries the later end of each of its edges, and is given in the axes of the
  // middle edge's later end.
  Jacobian MotionJacobian(int cluster, const Edge& edge, const Jacobian& to,
                          const Jacobian& from) const {
    const Pose& centre = poses_[std::max(Middle(cluster).from, Middle(cluster).to)];
    Jacobian jacobian = edge.to > edge.from ? to : from;
    R::Carry(R::Lever(poses_[std::max(edge.from, edge.to)].translation - centre.translation),
             &jacobian);
    Block axes = Block::Identity();
    const Eigen::Matrix3d rotation = centre.rotation.matrix();
    axes.template topLeftCorner<R::kSpace, R::kSpace>() =
        centre.scale * rotation.topLeftCorner<R::kSpace, R::kSpace>();
    if constexpr (R::kTurns >= 3) axes.template block<3, 3>(3, 3) = rotation;
    return jacobian.lazyProduct(axes);
  }

  // The prior on a cluster's motion is as strong as all its edges together.
  void AddClusters(NormalEquations* equations) {
    int pair = static_cast<int>(graph_.edges.size());
    for (int c = 0; c < std::ssize(clusters_); ++c) {
      Block stiffness = Block::Zero();
      for (const int k : clusters_[c]) {
        const Edge& edge = graph_.edges[k];
        Jacobian to;
        const Vector e =
            R::Evaluate(cost_, edge.measurement, poses_[edge.from], poses_[edge.to], &to);
        const Jacobian from = R::JacobianFrom(to, poses_[edge.from], poses_[edge.to]);
        const Jacobian motion = MotionJacobian(c, edge, to, from);
        const Jacobian weighted = R::Weight(cost_, edge.information).lazyProduct(motion);
        const auto coupling = [&](const Jacobian& other) -> Block {
          return other.transpose().lazyProduct(weighted);
        };
        stiffness += coupling(motion);
        equations->gradient.segment<kDof>(NodeOf(c) * kDof) += weighted.transpose().lazyProduct(e);
        if (!held_[edge.from]) equations->hessian.OffDiagonal<kDof>(pair) = coupling(from);
        if (!held_[edge.to]) equations->hessian.OffDiagonal<kDof>(pair + 1) = coupling(to);
        pair += 2;
      }
      Block& prior = priors_.emplace_back(stiffness);
      prior.diagonal().array() += 1e-10 * stiffness.trace();  // The edges may be semidefinite.
      equations->hessian.Diagonal<kDof>(NodeOf(c)) = stiffness + prior;
    }
  }

  const PoseGraph& graph_;
  Cost cost_;
  const Poses& poses_;
  const Spreads& spreads_;
  const std::vector<std::vector<int>>& clusters_;
  std::vector<int> cluster_of_;  // Per edge, or −1.
  std::vector<Block> priors_;    // Per cluster.
  std::vector<bool> held_;
  std::unique_ptr<SupernodalCholesky> factor_;
  Eigen::VectorXd step_;
};

}  // namespace

Checks CheckAll(Workspace& kept, const Poses& poses, const Spreads& spreads,
                const std::vector<std::vector<int>>& clusters,
                const std::vector<const Edge*>& candidates) {
  const auto phase = kept.Time("check");
  return ForGroup(kept.graph().group, [&]<Group G>() {
    const Posterior<G> posterior(kept, poses, spreads, clusters);
    Checks checks{.candidates = posterior.CheckCandidates(candidates)};
    posterior.CheckKept(&checks);
    return checks;
  });
}

}  // namespace pgo::consensus
