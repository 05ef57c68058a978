package faults

import (
	"harness/internal/preload"
	"harness/internal/wire"
)

// Preload reads ahead for an exchange that is about to be answered.
func (t *exchangeTimer) Preload(b *preload.Batch) {
	preload.Read(b, t)
	b.Then((*answeredExchange)(t))
}

// PreloadCall reads ahead for a call that is about to arrive again.
func (p *Partner) PreloadCall(b *preload.Batch, call wire.CallID) {
	if row := p.calls.layers[0].rows.Recent(call); row != nil {
		preload.Read(b, row)
	}
}

type answeredExchange Exchange

func (x *answeredExchange) Preload(b *preload.Batch) { b.Follow(x.replyTo) }
