package layer

// Outputs is the last result of a Build or an Audit.
type Outputs struct {
	last   []*Output
	counts map[*Output]int32
}

// Replace takes the next result and returns how it differs. An Output that keeps its place costs nothing.
func (o *Outputs) Replace(next []*Output) (added, removed []*Output) {
	if o.counts == nil {
		o.counts = map[*Output]int32{}
	}
	for _, output := range displaced(next, o.last) {
		if o.counts[output]++; o.counts[output] == 1 {
			added = append(added, output)
		}
	}
	for _, output := range displaced(o.last, next) {
		if o.counts[output]--; o.counts[output] == 0 {
			removed = append(removed, output)
			delete(o.counts, output)
		}
	}
	clear(o.last)
	o.last = append(o.last[:0], next...)
	return added, removed
}

// displaced lists those of some that others lack at the same place.
func displaced(some, others []*Output) (found []*Output) {
	for i, output := range some {
		if output != nil && (i >= len(others) || others[i] != output) {
			found = append(found, output)
		}
	}
	return found
}
