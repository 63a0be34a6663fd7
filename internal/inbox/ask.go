package inbox

import (
	"context"

	"github.com/prompt-gate/prompt-gate/internal/promptgate"
)

func (s *server) ask(ctx context.Context, call askCall) (Answer, error) {
	q := call.Question
	if err := q.validate(); err != nil {
		return Answer{}, err
	}
	e, err := s.admit(call.Asker)
	if err != nil {
		return Answer{}, err
	}
	defer s.queue.remove(e)
	digest := s.queue.show(e, Item{Source: q.Source, Question: &q})
	go s.summon(ctx, e, call.Asker)
	for {
		select {
		case <-ctx.Done():
			return Answer{}, context.Cause(ctx)
		case d := <-e.replies:
			switch {
			case d.Digest != digest:
				d.verdict <- errStale()
			case !q.offers(d.Choice):
				d.verdict <- promptgate.Invalid("choose one of the question's options")
			default:
				d.verdict <- nil
				return Answer{d.Choice}, nil
			}
		}
	}
}
