package eval

// Result is one tracker's scored runs on one sequence, a run for each seed.
type Result struct {
	Tracker  string
	Sequence *Sequence
	Runs     []Run
	Scores   []Score
}

// Result scores runs, of which there must be at least one.
func (s *Sequence) Result(tracker string, runs []Run) Result {
	result := Result{Tracker: tracker, Sequence: s, Runs: runs}
	for _, run := range runs {
		result.Scores = append(result.Scores, s.Score(run))
	}
	return result
}

// Figures are the headline measures, each summarised over seeds.
type Figures struct {
	Seeds                                    int
	AUC, Precision, PointError, Milliseconds Summary
}

// Headline returns the figures of one result, or the mean figures of several.
func Headline(results ...Result) Figures {
	return Figures{
		Seeds:        mostRuns(results),
		AUC:          OverSeeds(results, func(s *Score) float64 { return s.AUC }),
		Precision:    OverSeeds(results, func(s *Score) float64 { return s.Precision[PrecisionPixels] }),
		PointError:   OverSeeds(results, func(s *Score) float64 { return s.PointError }),
		Milliseconds: OverSeeds(results, func(s *Score) float64 { return s.Milliseconds }),
	}
}

// OverSeeds takes a figure's mean over the results, seed by seed, and
// summarises those means. A result with fewer runs than others repeats them.
func OverSeeds(results []Result, figure func(*Score) float64) Summary {
	means, values := make([]float64, mostRuns(results)), make([]float64, len(results))
	for k := range means {
		for i, result := range results {
			values[i] = figure(&result.Scores[k%len(result.Scores)])
		}
		means[k] = Summarise(values).Mean
	}
	return Summarise(means)
}

func mostRuns(results []Result) int {
	most := 0
	for _, result := range results {
		most = max(most, len(result.Runs))
	}
	return most
}

// ByTracker groups results by tracker, in order of first appearance.
func ByTracker(results []Result) [][]Result {
	return group(results, func(r Result) string { return r.Tracker })
}

// BySequence groups results by sequence, in order of first appearance.
func BySequence(results []Result) [][]Result {
	return group(results, func(r Result) *Sequence { return r.Sequence })
}

func group[K comparable](results []Result, key func(Result) K) [][]Result {
	var groups [][]Result
	index := map[K]int{}
	for _, result := range results {
		at, seen := index[key(result)]
		if !seen {
			at, groups = len(groups), append(groups, nil)
			index[key(result)] = at
		}
		groups[at] = append(groups[at], result)
	}
	return groups
}
