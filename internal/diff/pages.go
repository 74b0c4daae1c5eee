package diff

// pages is an array, indexed by call number, that grows without copying and leaves out the parts that are not used.
type pages[T any] []*[pageSize]T

const pageSize = 256

// at returns the place for a call, and makes it if need be.
func (p *pages[T]) at(n int32) *T {
	page := int(n / pageSize)
	for len(*p) <= page {
		*p = append(*p, nil)
	}
	if (*p)[page] == nil {
		(*p)[page] = new([pageSize]T)
	}
	return &(*p)[page][n%pageSize]
}

// A sequence is some of a run's calls, in the order that they are compared. It holds numbers,
// since the garbage collector would follow millions of pointers again and again.
type sequence struct {
	items   *pages[item]
	numbers []int32
}

func (s sequence) len() int { return len(s.numbers) }

func (s sequence) at(i int) *item { return s.items.at(s.numbers[i]) }

func (s sequence) slice(start, end int) []*item {
	items := make([]*item, end-start)
	for i := range items {
		items[i] = s.at(start + i)
	}
	return items
}
