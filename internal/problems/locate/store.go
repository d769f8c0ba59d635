package locate

// rank says how much a line is worth keeping. Each rank has a store of its own, so a flood of
// one cannot push out another.
type rank uint8

const (
	errorRank rank = iota
	warningRank
	lookalikeRank // a line that may as well be a log's or a search result
	directoryRank // a line that says where a tool runs
	verdictRank   // a line that says what a tool has checked
	routineRank   // one of the many lines that name a test which has passed, or echo a command
	rankCount
)

// capacities add up to 1 MiB, with the scanner's recent lines.
var capacities = [rankCount]struct{ head, tail int }{
	errorRank:     {416 << 10, 96 << 10},
	warningRank:   {96 << 10, 32 << 10},
	lookalikeRank: {48 << 10, 32 << 10},
	directoryRank: {16 << 10, 16 << 10},
	verdictRank:   {64 << 10, 32 << 10},
	routineRank:   {128 << 10, 32 << 10},
}

// sourceBuckets is how many groups of files are told apart when a store's head is shared out.
// A line's source is its group, which is a hash of the file that it names.
const sourceBuckets = 128

// store keeps the first lines of a rank in its head, and the last in two segments. When the newer of those
// is full, it takes the place of the older.
type store struct {
	head, older, newer segment
	used               *[sourceBuckets]int32 // bytes of the head that each source holds
	lossy              bool                  // Lines have been dropped.

	// These describe the last line that was kept. The lines after it go to the same place, up to followUntil.
	rank        rank
	source      uint8
	inHead      bool
	followUntil int64
}

// choose picks the segment for a line and its context. A source may hold twice as much of the head
// as is still free, so one that floods always leaves room for a file that has not been named yet.
func (s *store) choose(r rank, source uint8) *segment {
	if s.used == nil {
		s.used = new([sourceBuckets]int32)
	}
	s.rank = r
	s.source = source % sourceBuckets
	s.inHead = int(s.used[s.source]) < 2*(capacities[r].head-s.head.size())
	if s.inHead {
		return &s.head
	}
	return &s.newer
}

// add puts consecutive lines on the chosen segment.
func (s *store) add(first, lines int64, text []byte) {
	capacity := capacities[s.rank]
	if s.inHead && s.head.size()+len(text) <= capacity.head {
		s.used[s.source] += int32(len(text))
		s.head.add(first, lines, text)
		return
	}
	if s.newer.size()+len(text) > capacity.tail/2 {
		s.lossy = s.lossy || len(s.older.text) > 0
		emptied := segment{text: s.older.text[:0], runs: s.older.runs[:0]}
		s.older = s.newer
		s.newer = emptied
	}
	s.newer.add(first, lines, text)
}

func (s *store) appendPassages(passages []passage) []passage {
	for _, segment := range []*segment{&s.head, &s.older, &s.newer} {
		text := string(segment.text)
		for i, run := range segment.runs {
			end := len(text)
			if i+1 < len(segment.runs) {
				end = segment.runs[i+1].offset
			}
			passages = append(passages, passage{first: run.first, text: text[run.offset:end]})
		}
	}
	return passages
}

// segment holds runs of consecutive lines, each line ended by \n.
type segment struct {
	text []byte
	runs []run
	last int64 // the number of the last line
}

// run is consecutive lines in a segment.
type run struct {
	first  int64 // the number of its first line
	offset int   // where it starts in the segment's text
}

func (s *segment) size() int {
	const runBytes = 16
	return len(s.text) + runBytes*len(s.runs)
}

func (s *segment) add(first, lines int64, text []byte) {
	if len(s.runs) == 0 || first != s.last+1 {
		s.runs = append(s.runs, run{first: first, offset: len(s.text)})
	}
	s.text = append(s.text, text...)
	s.last = first + lines - 1
}
