// Package preload reads memory shortly before it is needed. With 100,000
// clients nearly every object that a timer touches has left the CPU's caches,
// and waiting for them one after another is most of a sim's time. Read for many
// timers at once, the waits overlap. It changes nothing, so no result depends on it.
package preload

import "unsafe"

// A Source knows what memory is needed next when it is.
type Source interface {
	// Preload passes each such object to Read, and to Then if it leads further.
	// To look into an object that has not been read yet would be to wait for it.
	Preload(*Batch)
}

// A Batch walks from many sources at once, breadth first.
type Batch struct {
	// lines has a byte in each cache line that is wanted.
	lines      []*byte
	this, next []Source
	// sum keeps the reads from being optimised away.
	sum byte
}

const cacheLine = 64

// Read asks for an object's memory, as if it began a cache line.
func Read[T any](b *Batch, object *T) {
	for offset := uintptr(0); offset < unsafe.Sizeof(*object); offset += cacheLine {
		b.lines = append(b.lines, (*byte)(unsafe.Add(unsafe.Pointer(object), offset)))
	}
}

// Then has the batch go on from next, once all that was asked for has been read.
func (b *Batch) Then(next Source) { b.next = append(b.next, next) }

// Follow passes on to an object that has not been read yet, if it is a Source.
func (b *Batch) Follow(object any) {
	if source, ok := object.(Source); ok {
		source.Preload(b)
	}
}

// Run follows every source to its end.
func (b *Batch) Run() {
	for b.read(); len(b.next) > 0; b.read() {
		b.this, b.next = b.next, b.this[:0]
		for _, source := range b.this {
			source.Preload(b)
		}
	}
}

// read does nothing else, so that the CPU has as many reads under way as it can.
func (b *Batch) read() {
	var sum byte
	for _, line := range b.lines {
		sum += *line
	}
	b.sum, b.lines = sum, b.lines[:0]
}
