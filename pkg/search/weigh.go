package search

import (
	"math"
	"slices"
	"time"

	"hermes/pkg/search/internal/store"
	"hermes/pkg/session"
)

// What each signal is worth. The numbers are round, so as not to fit any one corpus.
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

// isRoutine reports whether sessions of an origin run without anyone taking part.
func isRoutine(o store.Origin) bool {
	return o.Source == session.SourceCron || o.Source == session.SourceDelegate || o.Source == session.SourceLearn
}

// A weigher applies the filter, and all signals that need more than the words.
type weigher struct {
	*ranking
	weights    []float32 // by origin; 0 if the filter refuses it
	topicScale float32
}

func (r *ranking) newWeigher() *weigher {
	w := &weigher{ranking: r, weights: make([]float32, len(r.ix.Origins))}
	for i, o := range r.ix.Origins {
		switch {
		case !r.filter.allowsOrigin(o):
		case isRoutine(o):
			w.weights[i] = routineWeight
		case o.Kind == Skills:
			w.weights[i] = skillWeight
		default:
			w.weights[i] = 1
		}
	}
	return w
}

// files returns an unopened candidate for each file that may hold a hit.
func (w *weigher) files() []candidate {
	files := make([]candidate, 0, len(w.ix.Files))
	var best, bestTopic float32
	for i := range w.ix.Files {
		f := &w.ix.Files[i]
		if w.weights[f.Origin] == 0 || w.topics[i] == 0 && w.meanings == nil && !w.browsing || w.isCallers(f.Path) {
			continue
		}
		peak, bound := peaks(w.scores[f.First : f.First+f.Count])
		best, bestTopic = max(best, peak), max(bestTopic, w.topics[i])
		files = append(files, candidate{uint32(i), unopened, bound})
	}
	if w.uses(Topic) && bestTopic > 0 {
		w.topicScale = topicShare * best / bestTopic
	}
	lift := float32(1.001) // for rounding
	if slices.Contains(w.named[:], true) {
		lift *= speakerLift
	}
	for i, c := range files {
		f := &w.ix.Files[c.id]
		if w.browsing {
			c.score++
		}
		files[i].score = (c.score + w.topicScale*w.topics[c.id]) * w.weights[f.Origin] * lift * w.bestDateLift(f)
	}
	return slices.DeleteFunc(files, func(c candidate) bool { return c.score == 0 })
}

// peaks returns the best of a file's scores, alone and with its neighbours'.
func peaks(scores []float32) (alone, together float32) {
	// Floats that are not negative compare as their bits do, and those need no branch.
	var best, bestSum uint32
	var before2, before, own, after, after2 float32
	for i := range len(scores) + 2 {
		before2, before, own, after, after2 = before, own, after, after2, 0
		if i < len(scores) {
			after2 = scores[i]
		}
		sum := own + answerShare*before + neighbourShare*(before2+after+after2)
		best, bestSum = max(best, math.Float32bits(own)), max(bestSum, math.Float32bits(sum))
	}
	return math.Float32frombits(best), math.Float32frombits(bestSum)
}

// bestDateLift is 0 for a file that has nothing from the filter's dates.
func (w *weigher) bestDateLift(f *store.File) (lift float32) {
	if w.query.Date.IsZero() && w.req.Since+w.req.Until == "" {
		return 1
	}
	for id := f.First; id < f.First+f.Count; id++ {
		if row := w.ix.Row(id); w.filter.allowsTime(int64(row.Time)) {
			lift = max(lift, w.dateLift(row))
		}
	}
	return lift
}

// open gives add the candidates in a file.
func (w *weigher) open(file int, add func(candidate)) {
	f := &w.ix.Files[file]
	scores := w.scores[f.First : f.First+f.Count]
	// The answer to a question often repeats none of its words. It is a hit only
	// next to a message that says a good part of what this session has to say.
	var strong float32
	for _, score := range scores {
		strong = max(strong, answerShare*score/2)
	}
	for i, own := range scores {
		id, around := f.First+uint32(i), w.around(scores, i)
		switch {
		case w.browsing && w.within(w.ix.Row(id), 0):
			own++
		case own == 0 && (!w.query.Question || w.browsing || around <= strong || w.ix.Origins[f.Origin].Kind != Sessions):
			continue
		}
		if row := w.ix.Row(id); w.filter.allowsRow(row) && (w.demands == nil || int(w.demands[id]) == len(w.query.Required)) {
			add(candidate{id, row.Time, (own + around + w.topicScale*w.topics[file]) * w.weights[f.Origin] * w.lift(row)})
		}
	}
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
	return lift * r.dateLift(row)
}

func (r *ranking) dateLift(row store.Row) float32 {
	switch {
	case r.query.Date.IsZero() || !r.uses(Dates):
	case r.within(row, 0):
		return dateLift
	case r.within(row, nearDate):
		return nearDateLift
	}
	return 1
}

// within reports whether a passage is from the query's date, give or take slack.
func (r *ranking) within(row store.Row, slack time.Duration) bool {
	t, seconds := int64(row.Time), int64(slack/time.Second)
	return r.query.Date.Start.Unix()-seconds <= t && t < r.query.Date.End.Unix()+seconds
}
