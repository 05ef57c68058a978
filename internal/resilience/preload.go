package resilience

import (
	"harness/internal/preload"
	"harness/internal/wire"
)

// What the engine is about to touch, for package preload: a call, then its engine, then what that holds.

func (c *answeredCall) Preload(b *preload.Batch) {
	preload.Read(b, c)
	b.Then((*preloadedCall)(c))
}

func (c *backoffOver) Preload(b *preload.Batch) {
	preload.Read(b, c)
	b.Then((*preloadedRetry)(c))
}

type (
	preloadedCall   Call
	preloadedRetry  Call
	resentCall      Call
	preloadedEngine engine
)

func (c *preloadedCall) Preload(b *preload.Batch) {
	if c.engine != nil {
		c.engine.preload(b)
	}
}

func (c *preloadedRetry) Preload(b *preload.Batch) {
	if c.engine != nil {
		c.engine.preload(b)
		b.Then((*resentCall)(c))
	}
}

// Preload must wait for the engine, which leads to the dialer.
func (c *resentCall) Preload(b *preload.Batch) {
	if partner, ok := c.engine.fleet.env.Dialer.(wire.Preloader); ok {
		partner.PreloadCall(b, c.ID)
	}
}

func (e *engine) preload(b *preload.Batch) {
	preload.Read(b, e)
	b.Then((*preloadedEngine)(e))
}

func (e *preloadedEngine) Preload(b *preload.Batch) {
	if idle := e.pool.idle; cap(idle) > len(e.firstIdle) {
		preload.Read(b, &idle[:cap(idle)][max(len(idle)-1, 0)])
	}
	if len(e.breakers) == len(e.firstBreaker) { // it was read with the engine
		e.breakers[0].window.Preload(b)
		return
	}
	for i := range e.breakers {
		preload.Read(b, &e.breakers[i])
		b.Then(&e.breakers[i].window)
	}
}

func (w *window) Preload(b *preload.Batch) {
	if w.older.Len() > 0 {
		preload.Read(b, w.older.Front())
		preload.Read(b, w.older.At(w.older.Len())) // where the next goes
	}
}

// preloadClients reads ahead for the clients that get the next calls, which are dealt in turn.
func (f *Fleet) preloadClients(client int) {
	const many, batch = 4096, 64
	if len(f.engines) < many || client%batch != 0 || client+batch > len(f.engines) {
		return
	}
	for _, e := range f.engines[client : client+batch] {
		e.preload(&f.ahead)
	}
	f.ahead.Run()
}
