package sampler

import (
	"cmp"
	"slices"
)

// A node is an update in its place in the history.
type node struct {
	*update
	id       string
	parent   *node
	depth    int
	author   int // the lowest number of a trial that made it
	members  []*trial
	rejected bool
}

// A history is the tree of the updates that a worker has seen.
type history struct {
	nodes map[string]*node
	order []*node // parents before their children
	head  *node   // the end of the branch to follow; nil during startup
}

// extend takes the ledger's new updates. Trials are not read at one instant, so
// an update may have to wait until its parent and its members have been seen.
func (h *history) extend(l *ledger) {
	for waiting := 0; waiting != len(l.authors); {
		waiting = len(l.authors)
		l.authors = slices.DeleteFunc(l.authors, func(t *trial) bool { return h.add(l, t) })
	}
}

func (h *history) add(l *ledger, author *trial) bool {
	id, u := author.record.From, author.record.Update
	n := h.nodes[id]
	if n == nil {
		n = &node{update: u, id: id, parent: h.nodes[u.Parent], author: author.number, members: l.finished(u.Trials)}
		if n.members == nil || n.parent == nil && u.Parent != "" {
			return false
		}
		if n.parent != nil {
			n.depth = n.parent.depth + 1
		}
		h.nodes[id], h.order = n, append(h.order, n)
	}
	n.author = min(n.author, author.number)
	h.consider(n)
	return true
}

// consider applies the rule by which all workers settle on one branch: the
// longest wins, and then the earliest.
func (h *history) consider(n *node) {
	n.rejected = n.rejected || n.parent != nil && n.parent.rejected
	if !n.rejected && (h.head == nil || cmp.Or(h.head.depth-n.depth, n.author-h.head.author) < 0) {
		h.head = n
	}
}

// reject takes n and its descendants out of consideration.
func (h *history) reject(n *node) {
	n.rejected, h.head = true, nil
	for _, n := range h.order {
		h.consider(n)
	}
}

// pathFrom returns the updates that lead from n to the head, in order. If n is
// not on the head's branch, they begin with the first update.
func (h *history) pathFrom(n *node) (path []*node) {
	for at := h.head; at != n && at != nil; at = at.parent {
		path = append(path, at)
	}
	slices.Reverse(path)
	return path
}
