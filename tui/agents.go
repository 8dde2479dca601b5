package tui

// offerAtStart makes at most one of the offers that come unasked. It must run in the background.
func (e env) offerAtStart() effect {
	if offer := e.offerReopen(); offer.open != nil || e.mode == Demo {
		return offer
	}
	return e.offerAgents()
}

// offerAgents asks, once, whether to show the sessions of the other agents that have some here.
func (e env) offerAgents() effect {
	offer, found := e.app.OfferAgents()
	if !found {
		return effect{}
	}
	_ = e.app.MarkOffered(offer) // Nobody asked for this, and at worst the offer comes again.
	accept := func() effect {
		if err := e.app.AcceptOffer(e.ctx, offer); err != nil {
			return effect{err: err}
		}
		return effect{notice: "The setting agents is now " + e.app.Agents().String()}
	}
	return effect{open: &menu{
		heading: "Show other agents' sessions too?",
		intro:   "There are sessions of " + offer.Labels() + " here. ccs reads them, and never changes their files.",
		// A key that was meant for the list must do no harm.
		choices: []choice{
			{key: bind("n", ""), label: "No; `ccs settings agents all` does it later", do: func() effect { return effect{} }},
			{key: bind("y", ""), label: "Show them", do: func() effect { return inBackground(accept) }},
		},
	}}
}
