package experiment

import (
	"cmp"
	"slices"

	"harness/internal/metrics"
	"harness/internal/result"
)

// successMargin is how far below the best success rate a variant still succeeds about as often.
const successMargin = 0.01

// costs are what a variant may have paid for its win: giving up, or sleeping for ever, also flattens a herd.
var costs = []metrics.Name{metrics.SuccessRate, metrics.OnTimeRate, metrics.Amplification, metrics.DrainTime, metrics.LatencyP99, metrics.RecoveryPeak, metrics.LostWrites}

func recommend(arms []*result.Arm, by metrics.Name) result.Recommendation {
	r := result.Recommendation{By: by, Leaders: []string{}}
	candidates := slices.Clone(arms)
	exclude := func(reason result.ExclusionReason, unfit func(*result.Arm) bool) {
		candidates = slices.DeleteFunc(candidates, func(arm *result.Arm) bool {
			if !unfit(arm) {
				return false
			}
			r.Excluded = append(r.Excluded, result.Exclusion{Variant: arm.Name, Reason: reason})
			return true
		})
	}
	exclude(result.NotPassing, func(arm *result.Arm) bool { return !verdictOf(arm).Passes() })
	if len(candidates) == 0 {
		return r
	}
	surest := ranked(candidates, metrics.SuccessRate)[0]
	lags := func(arm *result.Arm) bool {
		return mean(arm, metrics.SuccessRate) < mean(surest, metrics.SuccessRate)-successMargin
	}
	exclude(result.SucceedsLess, func(arm *result.Arm) bool { return lags(arm) && clearlyBetter(surest, arm, metrics.SuccessRate) })
	exclude(result.Unmeasured, func(arm *result.Arm) bool { return estimate(valuesOf(arm, by)).N < len(arm.Trials) })

	// One that lags within noise can neither be ruled out nor win: it may be giving up.
	candidates = ranked(candidates, by)
	sound := slices.DeleteFunc(slices.Clone(candidates), lags)
	if len(sound) == 0 {
		exclude(result.SucceedsLess, lags)
		return r
	}
	for _, arm := range candidates {
		switch {
		case clearlyBetter(sound[0], arm, by):
			r.Beaten = append(r.Beaten, arm.Name)
		case lags(arm):
			r.Doubtful = append(r.Doubtful, arm.Name)
		default:
			r.Leaders = append(r.Leaders, arm.Name)
		}
	}
	r.Leaders = append(r.Leaders, r.Doubtful...)
	if len(r.Leaders) == 1 {
		r.Price = price(sound[0], candidates)
	}
	return r
}

func mean(arm *result.Arm, name metrics.Name) metrics.Value {
	return estimate(valuesOf(arm, name)).Mean
}

// ranked returns the arms from best to worst by their mean. Those without one come last.
func ranked(arms []*result.Arm, name metrics.Name) []*result.Arm {
	goodness := map[*result.Arm]metrics.Value{}
	for _, arm := range arms {
		goodness[arm] = -name.Direction() * mean(arm, name)
	}
	return slices.SortedStableFunc(slices.Values(arms), func(a, b *result.Arm) int { return cmp.Compare(goodness[b], goodness[a]) })
}

// clearlyBetter reports whether the 95% interval of the paired difference is wholly on a's side.
func clearlyBetter(a, b *result.Arm, name metrics.Name) bool {
	change := estimate(changes(valuesOf(a, name), valuesOf(b, name)))
	return name.Direction()*change.Mean-margin(change, 0.975) > 0
}

// price lists the costs by which the best candidate clearly beats the winner, by over 1%, the largest share first.
func price(winner *result.Arm, candidates []*result.Arm) []result.Cost {
	var paid []result.Cost
	shares := map[metrics.Name]metrics.Value{}
	for _, name := range costs {
		best := ranked(candidates, name)[0]
		ours, theirs := mean(winner, name), mean(best, name)
		if shares[name] = abs(ours-theirs) / max(ours, theirs); shares[name] > 0.01 && clearlyBetter(best, winner, name) {
			paid = append(paid, result.Cost{Metric: name, Best: best.Name})
		}
	}
	slices.SortStableFunc(paid, func(a, b result.Cost) int { return cmp.Compare(shares[b.Metric], shares[a.Metric]) })
	return paid
}
