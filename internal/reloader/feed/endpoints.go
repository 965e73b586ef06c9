package feed

import (
	"fmt"
	"sync"

	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/release"
)

// shard follows one ConfigMap of endpoints, and decodes only the lines that are new.
type shard struct {
	*feed
	name   string
	owners *owners
	lines  knownLines
}

// owners knows which shard last had each Source, should one ever move.
type owners struct {
	sync.Mutex
	shards map[model.Source]*shard
}

func (s *shard) take(object *configMap) {
	err := s.read(object.part())
	if err != nil {
		err = fmt.Errorf("ConfigMap %s: %w", s.name, err)
	}
	s.report(s.name, err)
}

func (s *shard) read(part release.Part) error {
	text, err := release.Unpack(part)
	if err != nil {
		return err
	}
	lines, err := s.lines.decode(text)
	if err != nil {
		return err
	}
	var changed []model.Endpoints
	now, fresh := make(knownLines, len(lines)), map[model.Source]bool{}
	for _, l := range lines {
		if endpoints := l.item.Endpoints; endpoints != nil {
			if now[l.sum] = l.item; s.lines[l.sum].Endpoints == nil {
				fresh[endpoints.Source], changed = true, append(changed, *endpoints)
			}
		}
	}

	s.owners.Lock()
	defer s.owners.Unlock()
	s.pod.SetEndpoints(changed)
	for source := range fresh {
		s.owners.shards[source] = s
	}
	var gone []model.Source
	for sum, item := range s.lines {
		source := item.Endpoints.Source
		if _, stays := now[sum]; !stays && !fresh[source] && s.owners.shards[source] == s {
			gone = append(gone, source)
			delete(s.owners.shards, source)
		}
	}
	s.pod.WithdrawEndpoints(gone)
	s.lines = now
	return nil
}
