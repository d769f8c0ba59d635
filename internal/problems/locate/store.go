package locate

// rank says how much a line is worth keeping. Each rank has a store of its own, so a flood of
// one cannot push out another.
type rank uint8

const (
	errorRank rank = iota
	warningRank
	lookalikeRank // may be a log line or a search result
	directoryRank
	ranks
)

// capacities add up to 496 KiB, which leaves room for the scanner's recent lines.
var capacities = [ranks]struct{ head, tail int }{
	errorRank:     {208 << 10, 48 << 10},
	warningRank:   {96 << 10, 32 << 10},
	lookalikeRank: {48 << 10, 32 << 10},
	directoryRank: {16 << 10, 16 << 10},
}

// sources is how many groups of files are told apart when a store's head is shared out.
const sources = 128

// store keeps the first lines of a rank in its head, and the last in two shelves that take turns.
type store struct {
	head, older, newer shelf
	spent              *[sources]int32 // bytes of the head that each source holds

	rank        rank
	source      uint8 // of the line that is being followed
	inHead      bool
	followUntil int64
}

// choose picks the shelf for a line and its context. A source may hold twice as much of the head
// as is still free, so one that floods always leaves room for a file that has not been named yet.
func (s *store) choose(r rank, source uint8) *shelf {
	if s.spent == nil {
		s.spent = new([sources]int32)
	}
	s.rank, s.source = r, source%sources
	s.inHead = int(s.spent[s.source]) < 2*(capacities[r].head-s.head.size())
	if s.inHead {
		return &s.head
	}
	return &s.newer
}

// add puts consecutive lines on the chosen shelf.
func (s *store) add(first, lines int64, text []byte) {
	capacity := capacities[s.rank]
	if s.inHead && s.head.size()+len(text) <= capacity.head {
		s.spent[s.source] += int32(len(text))
		s.head.add(first, lines, text)
		return
	}
	if s.newer.size()+len(text) > capacity.tail/2 {
		s.older, s.newer = s.newer, shelf{text: s.older.text[:0], runs: s.older.runs[:0]}
	}
	s.newer.add(first, lines, text)
}

func (s *store) appendPassages(passages []passage) []passage {
	for _, shelf := range []*shelf{&s.head, &s.older, &s.newer} {
		text := string(shelf.text)
		for i, run := range shelf.runs {
			end := len(text)
			if i+1 < len(shelf.runs) {
				end = shelf.runs[i+1].offset
			}
			passages = append(passages, passage{run.first, text[run.offset:end]})
		}
	}
	return passages
}

// shelf holds runs of consecutive lines, each line ended by \n.
type shelf struct {
	text []byte
	runs []run
	last int64 // the number of the last line
}

type run struct {
	first  int64
	offset int
}

func (s *shelf) size() int {
	const runBytes = 16
	return len(s.text) + runBytes*len(s.runs)
}

func (s *shelf) add(first, lines int64, text []byte) {
	if len(s.runs) == 0 || first != s.last+1 {
		s.runs = append(s.runs, run{first, len(s.text)})
	}
	s.text = append(s.text, text...)
	s.last = first + lines - 1
}
