package plan

import (
	"slices"
	"strconv"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// poolActions returns the actions that every driver gets from its outline: scale, add a pool, remove a pool.
// It leaves out what the template closes.
func poolActions(outline driver.Outline, in driver.Input) (actions []Action) {
	opens := in.Template.Exposure.Opens
	outline.Pools = slices.Clone(outline.Pools)
	for i, pool := range outline.Pools {
		if !opens(pool.MaxAt.In, pool.MaxAt.Path) && !opens(pool.MinAt.In, pool.MinAt.Path) {
			outline.Pools[i].MaxAt = driver.FieldRef{}
		}
		outline.Pools[i].Permanent = pool.Permanent || !opens(pool.At.In, pool.At.Path)
	}
	if action := scale(outline); len(action.Questions) > 0 {
		actions = append(actions, action)
	}
	if outline.NewPool != nil && opens(cluster.InValues, outline.NewPool.At.Key(cluster.AnySegment)) {
		actions = append(actions, addPool(outline, in))
	}
	if action := removePool(outline); len(action.Options()) > 0 {
		actions = append(actions, action)
	}
	return actions
}

// sizeQuestions asks for one number, or for an autoscaler's two. Their names start with prefix.
func sizeQuestions(prefix, title string, pool cluster.Pool, elastic bool) []Question {
	if !elastic {
		return []Question{{Name: prefix + "nodes", Label: "Nodes in " + title, Default: strconv.Itoa(pool.Max), Number: true}}
	}
	return []Question{
		{Name: prefix + "min", Label: "Fewest nodes in " + title, Default: strconv.Itoa(pool.Min), Number: true},
		{Name: prefix + "max", Label: "Most nodes in " + title, Default: strconv.Itoa(pool.Max), Number: true},
	}
}

// size reads the answers to sizeQuestions.
func size(questions []Question, answers Answers) (least, most int64, problems cluster.Problems) {
	first, last := questions[0].Name, questions[len(questions)-1].Name
	least, most = answers.number(first), answers.number(last)
	if least > most {
		problems.Add(cluster.Path(first), "must be at most %d, the most nodes", most)
	}
	return least, most, problems
}

func scale(outline driver.Outline) Action {
	action := Action{Name: "scale", Title: "Scale", Help: "Change how many nodes the pools have."}
	pools := slices.DeleteFunc(slices.Clone(outline.Pools), func(pool driver.Pool) bool { return pool.MaxAt.Path == "" })
	asked := make([][]Question, len(pools))
	for i, pool := range pools {
		asked[i] = sizeQuestions(pool.Name+".", pool.Title(), pool.Pool, pool.MinAt != pool.MaxAt)
	}
	action.Questions = slices.Concat(asked...)
	action.toEdits = func(answers Answers) (_ string, edits []driver.Edit, problems cluster.Problems) {
		for i, pool := range pools {
			least, most, wrong := size(asked[i], answers)
			problems = append(problems, wrong...)
			if least != int64(pool.Min) || most != int64(pool.Max) {
				edits = append(edits,
					driver.Edit{FieldRef: pool.MinAt, Value: pool.SizeValue(least)},
					driver.Edit{FieldRef: pool.MaxAt, Value: pool.SizeValue(most)})
			}
		}
		if len(edits) == 0 {
			problems.Add("", "Every pool has that size already.")
		}
		return "", slices.Concat(outline.Implied, edits), problems
	}
	return action
}

func addPool(outline driver.Outline, in driver.Input) Action {
	form := outline.NewPool
	machine := Question{Name: "machine", Label: form.MachineLabel}
	for _, name := range form.Machines {
		machine.Options = append(machine.Options, Option{Value: name, Label: name})
	}
	for _, pool := range outline.Pools {
		if pool.At.Path != "" && machine.check(pool.Machine) == "" {
			machine.Default = pool.Machine
		}
	}
	if machine.Default == "" && len(form.Machines) > 0 {
		machine.Default = form.Machines[0]
	}
	sizes := sizeQuestions("", "the pool", cluster.Pool{Min: 1, Max: 1}, form.MinKey != form.MaxKey)
	questions := []Question{{Name: "name", Label: "Name"}}
	if form.MachineKey != "" {
		questions = append(questions, machine)
	}
	return Action{
		Name: "add-pool", Title: "Add a pool", Questions: append(questions, sizes...),
		Help: "Add a group of workers. For its other settings, go from the review to the form.",
		toEdits: func(answers Answers) (string, []driver.Edit, cluster.Problems) {
			name := answers["name"]
			least, most, problems := size(sizes, answers)
			if _, taken := outline.Shape().Pool(name); taken {
				problems.Add("name", "is already the name of a pool")
			}
			at, edits := form.At.Key(name), slices.Clone(outline.Implied)
			set := func(key string, value any) {
				if key != "" {
					edits = append(edits, driver.Edit{FieldRef: driver.ValueField(at.Key(key)), Value: value})
				}
			}
			if form.NameKey != "" {
				items, _ := in.Get(driver.ValueField(form.At)).([]any)
				at = form.At.Index(len(items))
			}
			set(form.NameKey, name)
			set(form.MachineKey, answers[machine.Name])
			set(form.MinKey, least)
			set(form.MaxKey, most)
			return "", edits, problems
		},
	}
}

func removePool(outline driver.Outline) Action {
	action := driver.Action{Name: "remove-pool", Title: "Remove a pool", Help: "Its nodes are drained and destroyed."}
	for _, pool := range outline.Pools {
		if pool.At.Path != "" && !pool.Permanent {
			label := pool.Name + ": " + machines(pool.Pool)
			action.Choices = append(action.Choices, driver.Choice{Value: pool.Name, Label: label, Edits: []driver.Edit{{FieldRef: pool.At}}})
		}
	}
	removal := fromDriver(action)
	for i := range removal.Questions {
		// No pool is preselected, so that none is removed by accident.
		removal.Questions[i].Label, removal.Questions[i].Default = "Pool", ""
	}
	return removal
}
