package demo

import (
	"embed"
	"os"

	"slipway.dev/slipway/internal/cost"
)

//go:embed templates
var ownTemplates embed.FS

// writeTemplates puts the demo's golden path into its folder, where it can be edited until the next start. It returns that folder.
func writeTemplates(data Folder) (string, error) {
	root := data.file("catalog")
	if err := os.RemoveAll(root); err != nil {
		return "", err
	}
	return data.file("catalog", "templates"), os.CopyFS(root, ownTemplates)
}

func examplePrices() *cost.Prices {
	return &cost.Prices{
		Currency: "USD", Per: cost.PerHour, Note: "Example prices, made up for the demo.",
		Machines: map[string]float64{
			"example.medium": 0.05, "example.large": 0.1, "example.xlarge": 0.2,
			// The other templates name these, or worker classes.
			"t3.small": 0.02, "t3.medium": 0.05, "m5.xlarge": 0.2, "m6i.xlarge": 0.2, "general": 0.05, "batch": 0.1,
		},
		ControlPlanes: map[string]float64{"rosa": 0.25},
	}
}
