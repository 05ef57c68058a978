package sim

import (
	"time"

	"harness/internal/agenda"
	"harness/internal/faults"
	"harness/internal/fifo"
	"harness/internal/preload"
	"harness/internal/slab"
	"harness/internal/units"
	"harness/internal/wire"
)

// An endpoint stands in for a partner's listening socket.
type endpoint struct {
	partner   *faults.Partner
	agenda    *agenda.Agenda
	refusing  bool
	current   *conn
	exchanges slab.Pool[exchange]
	// lingering holds the exchanges whose caller left while the partner was at work.
	lingering fifo.Queue[*exchange]
}

func (e *endpoint) attach(partner *faults.Partner, agenda *agenda.Agenda) {
	e.partner, e.agenda, e.current = partner, agenda, &conn{e, units.Forever}
}

func (e *endpoint) SetRefusing(now time.Duration, refusing bool) {
	if e.refusing = refusing; refusing {
		e.current.closedAt, e.current = now, &conn{e, units.Forever}
	}
}

func (e *endpoint) Dial() wire.Conn { return e.current }

func (e *endpoint) PreloadCall(b *preload.Batch, call wire.CallID) { e.partner.PreloadCall(b, call) }

// A conn stands in for all the sockets that were dialled since the partner last
// closed its connections. Nothing tells them apart, so idle ones take no memory.
type conn struct {
	endpoint *endpoint
	closedAt time.Duration
}

var (
	refused = wire.Response{Failure: wire.Refused}
	broken  = wire.Response{Failure: wire.Broken}
)

func (c *conn) Send(now time.Duration, request wire.Request, receiver wire.Receiver) wire.Exchange {
	e := c.endpoint
	x := e.newExchange()
	x.conn, x.receiver = c, receiver
	switch {
	case c.closedAt <= now:
		x.Reply(now, &broken)
	case e.refusing:
		x.Reply(now, &refused)
	default:
		e.partner.Arrive(now, &x.Exchange, request, x)
	}
	return x
}

func (c *conn) ClosedAt() time.Duration { return c.closedAt }

func (*conn) Close() {}

// An exchange carries a request to the partner and its answer back.
type exchange struct {
	faults.Exchange
	conn     *conn
	receiver wire.Receiver
	response *wire.Response
	timer    agenda.Timer
	_        [16]byte // to fill four cache lines
}

func (e *endpoint) newExchange() *exchange {
	if e.lingering.Len() > 0 && (*e.lingering.Front()).IsOver() {
		return e.lingering.Pop()
	}
	return e.exchanges.Take()
}

// retire keeps the exchange for another request.
func (x *exchange) retire() {
	if e := x.conn.endpoint; x.IsOver() {
		e.exchanges.Put(x)
	} else {
		e.lingering.Push(x)
	}
}

func (x *exchange) Abandon(now time.Duration) {
	x.timer.Stop()
	x.Left(now)
	x.retire()
}

// Reply passes the answer on as an event of its own, since the engine may still be sending.
func (x *exchange) Reply(now time.Duration, response *wire.Response) {
	x.response = response
	x.conn.endpoint.agenda.Set(&x.timer, now, agenda.Traffic, x)
}

func (x *exchange) Fire(now time.Duration) {
	var reusable wire.Conn
	if x.response.Failure == 0 {
		reusable = x.conn
	}
	x.retire()
	x.receiver.Receive(now, x.response, reusable)
}

// Preload is for an exchange that is about to be answered.
func (x *exchange) Preload(b *preload.Batch) {
	preload.Read(b, x)
	b.Then((*answeredExchange)(x))
}

type answeredExchange exchange

func (x *answeredExchange) Preload(b *preload.Batch) { b.Follow(x.receiver) }
