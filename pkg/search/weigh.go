package search

import (
	"slices"
	"time"

	"hermes/pkg/search/internal/store"
	"hermes/pkg/session"
)

// What each signal is worth. These are round numbers, not fitted to any data.
const (
	asideWeight    = 0.1 // of a name or a date, as a word of the query
	proximityShare = 0.5 // of the commoner word's rarity
	answerShare    = 0.4 // of the message before, which this one may answer
	neighbourShare = 0.2 // of the others within two
	topicShare     = 0.5 // of the best score, for the session that matches best
	speakerLift    = 1.5
	dateLift       = 3
	nearDateLift   = 1.5 // things get mentioned a few days before and after
	machineWeight  = 0.5 // tool calls, their output, piped input
	routineWeight  = 0.5 // sessions that no person began
	skillWeight    = 0.7
)

const nearDate = 3 * 24 * time.Hour

// A candidate is a passage that may be a hit.
type candidate struct {
	id, time uint32
	score    float32
}

// isRoutine reports whether sessions of an origin run without anyone taking part.
func isRoutine(o store.Origin) bool {
	return o.Source == session.SourceCron || o.Source == session.SourceDelegate || o.Source == session.SourceLearn
}

// weigh applies the filter, and all signals that need more than the words.
func (r *ranking) weigh() []candidate {
	weights := make([]float32, len(r.ix.Origins))
	for i, o := range r.ix.Origins {
		switch {
		case !r.filter.allowsOrigin(o):
		case isRoutine(o):
			weights[i] = routineWeight
		case o.Kind == Skills:
			weights[i] = skillWeight
		default:
			weights[i] = 1
		}
	}
	best, matched := float32(0), 0
	for _, score := range r.scores {
		if score > 0 {
			best, matched = max(best, score), matched+1
		}
	}
	var topicScale float32
	if r.uses(Topic) && matched > 0 && slices.Max(r.topics) > 0 {
		topicScale = topicShare * best / slices.Max(r.topics)
	}

	var candidates []candidate
	for i := range r.ix.Files {
		f := &r.ix.Files[i]
		if weights[f.Origin] == 0 || r.topics[i] == 0 && r.meanings == nil && !r.browsing || r.isCallers(f.Path) {
			continue
		}
		if candidates == nil {
			candidates = make([]candidate, 0, matched)
		}
		candidates = r.weighFile(candidates, f, weights[f.Origin], topicScale*r.topics[i])
	}
	return candidates
}

func (r *ranking) weighFile(candidates []candidate, f *store.File, weight, topic float32) []candidate {
	scores := r.scores[f.First : f.First+f.Count]
	// The answer to a question often repeats none of its words. It is a hit only
	// next to a message that says a good part of what this session has to say.
	var strong float32
	if r.query.Question && len(scores) > 0 {
		strong = answerShare * slices.Max(scores) / 2
	}
	demands := len(r.query.Required)
	for i, own := range scores {
		id := f.First + uint32(i)
		if own == 0 && !r.query.Question {
			continue
		}
		around := r.around(scores, i)
		if own == 0 && around <= strong && !r.browsing || int(r.demands[id]) != demands {
			continue
		}
		row := r.ix.Row(id)
		if !r.filter.allowsRow(row) {
			continue
		}
		if r.browsing && r.within(row, 0) {
			own = max(own, 1)
		} else if r.browsing && own == 0 {
			continue
		}
		candidates = append(candidates, candidate{id, row.Time, (own + around + topic) * weight * r.lift(row)})
	}
	return candidates
}

// around returns what the passage at i gains from its neighbours.
func (r *ranking) around(scores []float32, i int) float32 {
	if !r.uses(Neighbours) {
		return 0
	}
	at := func(j int) float32 {
		if uint(j) >= uint(len(scores)) {
			return 0
		}
		return scores[j]
	}
	return answerShare*at(i-1) + neighbourShare*(at(i-2)+at(i+1)+at(i+2))
}

func (r *ranking) lift(row store.Row) float32 {
	lift := float32(1)
	if voice(row.Voice).isMachine() {
		lift = machineWeight
	}
	if r.named[row.Speaker] {
		lift *= speakerLift
	}
	switch {
	case r.query.Date.IsZero() || !r.uses(Dates):
	case r.within(row, 0):
		lift *= dateLift
	case r.within(row, nearDate):
		lift *= nearDateLift
	}
	return lift
}

// within reports whether a passage is from the query's date, give or take slack.
func (r *ranking) within(row store.Row, slack time.Duration) bool {
	t, seconds := int64(row.Time), int64(slack/time.Second)
	return r.query.Date.Start.Unix()-seconds <= t && t < r.query.Date.End.Unix()+seconds
}
