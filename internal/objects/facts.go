package objects

import "slices"

// Fact is something that one translation found and another reads, such as
// which Services a Gateway's routes use.
type Fact struct{ Topic, Key string }

// wholeTopic marks the input of those who list a topic.
var wholeTopic = &index{}

// Publish states and withdraws facts in one step. A fact holds until it has
// been withdrawn as often as it was stated.
func (s *Store) Publish(stated, withdrawn []Fact) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range stated {
		s.count(f, +1)
	}
	for _, f := range withdrawn {
		s.count(f, -1)
	}
}

// topic keeps its keys in place, so that what is made from their list changes little.
type topic struct {
	keys  []string
	facts map[string]statement
}

type statement struct{ times, at int32 }

func (t *topic) count(key string, by int32) (before int32) {
	was := t.facts[key]
	now := statement{was.times + by, was.at}
	if was.times == 0 {
		now.at, t.keys = int32(len(t.keys)), append(t.keys, key)
	}
	if t.facts[key] = now; now.times == 0 {
		last := t.keys[len(t.keys)-1]
		t.keys[now.at], t.facts[last] = last, statement{t.facts[last].times, now.at}
		t.keys = slices.Delete(t.keys, len(t.keys)-1, len(t.keys))
		delete(t.facts, key)
	}
	return was.times
}

func (s *Store) count(f Fact, by int32) {
	t := s.topics[f.Topic]
	if t.facts == nil {
		t.facts = map[string]statement{}
	}
	before := t.count(f.Key, by)
	if s.topics[f.Topic] = t; len(t.keys) == 0 {
		delete(s.topics, f.Topic)
	}
	if before == 0 || before+by == 0 {
		s.invalidate(input{scope: f.Topic, name: f.Key})
		s.invalidate(input{index: wholeTopic, scope: f.Topic})
		s.joinedFactChanged(f)
	}
}

// Holds says whether a fact is stated.
func Holds(r *Reader, f Fact) bool {
	s := r.root.store
	s.mu.Lock()
	defer s.mu.Unlock()
	r.read(input{scope: f.Topic, name: f.Key})
	return s.topics[f.Topic].facts[f.Key].times > 0
}

// Facts lists the keys of a topic, in no order.
func Facts(r *Reader, topic string) []string {
	s := r.root.store
	s.mu.Lock()
	defer s.mu.Unlock()
	r.read(input{index: wholeTopic, scope: topic})
	return slices.Clone(s.topics[topic].keys)
}
