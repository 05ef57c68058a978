package resilience

import "math"

// A budget holds retries to a share of calls: it starts full, each call adds a
// part of a token, and a retry takes a whole one. A nil budget has no limit.
type budget struct {
	config *BudgetConfig
	// spent is in millionths, so that ten deposits of 10% make exactly one token.
	spent int64
}

const token = 1_000_000

func (b *budget) deposit() {
	if b != nil {
		b.spent = max(0, b.spent-int64(math.Round(float64(b.config.Ratio)*token)))
	}
}

func (b *budget) withdraw() bool {
	if b == nil {
		return true
	}
	if b.spent+token > int64(b.config.Tokens)*token {
		return false
	}
	b.spent += token
	return true
}
