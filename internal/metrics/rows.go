package metrics

import (
	"iter"
	"maps"
	"slices"

	"harness/internal/wire"
)

// RowsPerPage is how many neighbouring calls get their rows at once.
const RowsPerPage = 1024

// Rows holds one small row for each call. Call ids are dense, so a row costs
// its own size and no more. The zero value is empty.
type Rows[R comparable] struct {
	Pages map[wire.CallID][]R `json:"pages,omitempty"` // by their first id

	// recent spares the calls that are in flight a search of Pages.
	recent *[recentPages]recentPage[R]
}

const recentPages = 256

type recentPage[R any] struct {
	first wire.CallID
	rows  *[RowsPerPage]R
}

// At returns the call's row, to be changed.
func (r *Rows[R]) At(id wire.CallID) *R {
	if row := r.Recent(id); row != nil {
		return row
	}
	return &r.fetch(id - id%RowsPerPage)[id%RowsPerPage]
}

// Recent returns the call's row if that is at hand, and else nil.
func (r *Rows[R]) Recent(id wire.CallID) *R {
	if r.recent != nil {
		if page := &r.recent[recentIndex(id)]; page.rows != nil && page.first == id-id%RowsPerPage {
			return &page.rows[id%RowsPerPage]
		}
	}
	return nil
}

// recentIndex keeps the pages of different workloads apart.
func recentIndex(id wire.CallID) uint64 {
	return (id.Number()/RowsPerPage + 31*uint64(id.Workload())) % recentPages
}

func (r *Rows[R]) fetch(first wire.CallID) *[RowsPerPage]R {
	if r.recent == nil {
		r.recent = new([recentPages]recentPage[R])
	}
	if r.Pages == nil {
		r.Pages = map[wire.CallID][]R{}
	}
	if r.Pages[first] == nil {
		r.Pages[first] = make([]R, RowsPerPage)
	}
	rows := (*[RowsPerPage]R)(r.Pages[first])
	r.recent[recentIndex(first)] = recentPage[R]{first, rows}
	return rows
}

// Get returns the call's row, which is zero if it was never set.
func (r *Rows[R]) Get(id wire.CallID) (row R) {
	if page := r.Pages[id-id%RowsPerPage]; int(id%RowsPerPage) < len(page) {
		return page[id%RowsPerPage]
	}
	return row
}

// Forget drops the page that holds the call's row.
func (r *Rows[R]) Forget(id wire.CallID) {
	delete(r.Pages, id-id%RowsPerPage)
	r.recent = nil
}

// All yields the rows that are not zero, in the order of their ids.
func (r *Rows[R]) All() iter.Seq2[wire.CallID, R] { return r.From(0) }

// From is All for the ids that are not below from.
func (r *Rows[R]) From(from wire.CallID) iter.Seq2[wire.CallID, R] {
	return func(yield func(wire.CallID, R) bool) {
		var zero R
		for _, first := range slices.Sorted(maps.Keys(r.Pages)) {
			if first+RowsPerPage <= from {
				continue
			}
			for i, row := range r.Pages[first] {
				if id := first + wire.CallID(i); row != zero && id >= from && !yield(id, row) {
					return
				}
			}
		}
	}
}
