package sessions

import (
	"slices"

	"github.com/dustin/go-humanize"
)

// Cost is an estimate at list prices.
type Cost struct {
	USD float64
	// Unpriced names the models whose tokens USD leaves out.
	Unpriced []string
}

// String formats the cost. It never shows an unknown model as free: "$3.00+" means that some tokens have no price.
func (c Cost) String() string {
	switch {
	case c.Unpriced == nil:
		return "$" + humanize.FormatFloat("#,###.##", c.USD)
	case c.USD == 0:
		return "unpriced"
	}
	return Cost{USD: c.USD}.String() + "+"
}

// Plus adds two costs.
func (c Cost) Plus(other Cost) Cost {
	c.USD += other.USD
	for _, model := range other.Unpriced {
		if at, found := slices.BinarySearch(c.Unpriced, model); !found {
			c.Unpriced = slices.Insert(slices.Clone(c.Unpriced), at, model)
		}
	}
	return c
}
