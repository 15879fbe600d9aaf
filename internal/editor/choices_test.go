package editor_test

import (
	"testing"

	"slipway.dev/slipway/internal/editor"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/usecasetest"
)

const workersControl = "values:workers.machineDeployments[0].replicas"

func TestAFormShowsOnlyExposedFieldsAndFollowsItsChoices(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.WriteGoldenPath(usecasetest.GoldenPath)
		f := openNew(t, p, usecasetest.GoldenPath)
		layout := f.Values.Arrange()
		expect.Equal(t, "fields and sections", []int{len(layout.Essentials), len(layout.Sections)}, []int{2, 0})
		expect.Equal(t, "title", layout.Essentials[1].Title(), "Workers")
		expect.Equal(t, "the price before there is a name", f.Cost.After.String(), "50 EUR")
		expect.Equal(t, "the price of large", f.OptionCosts["size"]["large"].String(), "310 EUR")

		f.post("name", "c1", workersControl, "4")
		expect.Equal(t, "price", f.Cost.After.String(), "90 EUR")
		f.post(editor.ChoicePrefix+"size", "large", workersControl, "4")
		expect.Equal(t, "price", f.reopened().Cost.After.String(), "310 EUR")
		expect.Equal(t, "reviewable", f.Reviewable(), true)
		f.post("do", editor.UndoAction)
		expect.Equal(t, "after Undo", f.Spec.Choices["size"]+" "+f.Cost.After.String(), "small 90 EUR")
	})
}

func TestClosedFieldsOfAPasteAreNamedAndCanBeDropped(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.WriteGoldenPath(usecasetest.GoldenPath)
		f := openNew(t, p, usecasetest.GoldenPath)
		f.post("name", "c1", "values", "version: v1.34.1 # newest\ncontrolPlane:\n  replicas: 5\nvariables:\n  alwaysPullImages: true\n")
		expect.Contains(t, f.Values.AttachProblems(f.Problems), "controlPlane.replicas", "variables.alwaysPullImages", "drop it")
		f.post("do", editor.DropClosedAction)
		f.expectValues("version: v1.34.1 # newest\n")
		expect.Equal(t, "reviewable", f.Reviewable(), true)
	})
}
