package resilience

import (
	"math"
	"time"

	"harness/internal/fifo"
)

type tally struct{ calls, failed, slow int32 }

func (t *tally) add(other tally) {
	t.calls += other.calls
	t.failed += other.failed
	t.slow += other.slow
}

// A window sums the results of the latest seconds, or of the latest calls.
// Either way a result falls into a numbered slot, and only slots with results
// take memory, which matters with a million quiet clients.
type window struct {
	slots fifo.Queue[slot]
	total tally
}

// A slot is kept to eight bytes. Once it is full, another takes the same number.
type slot struct {
	number              uint32 // wraps; only differences are used
	calls, failed, slow uint8
}

// add takes the tally of one result.
func (w *window) add(config *BreakerConfig, now time.Duration, result tally) {
	number := uint32(now / time.Second)
	if config.WindowType == CountBased && w.slots.Len() > 0 {
		number = w.slots.Back().number + 1
	}
	for w.slots.Len() > 0 && int(number-w.slots.Front().number) >= config.WindowSize {
		old := w.slots.Pop()
		w.total.add(tally{-int32(old.calls), -int32(old.failed), -int32(old.slow)})
	}
	if w.slots.Len() == 0 || w.slots.Back().number != number || w.slots.Back().calls == math.MaxUint8 {
		w.slots.Push(slot{number: number})
	}
	latest := w.slots.Back()
	latest.calls++
	latest.failed += uint8(result.failed)
	latest.slow += uint8(result.slow)
	w.total.add(result)
}

func (w *window) clear() {
	w.slots.Clear()
	w.total = tally{}
}
