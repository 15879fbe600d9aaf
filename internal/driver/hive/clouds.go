package hive

import "strings"

// cloud is what differs between the platforms that the driver knows.
type cloud struct {
	// key is the platform's name in values and manifests.
	key, title string
	// machineType is the default for amd64, and armMachineType for arm64.
	machineType, armMachineType string
	// machineFields are those that a MachinePool shares with the machines of an install config.
	machineFields []string
	// machinePoolFields are those that only a MachinePool has. An install config has most of them once, for the whole cluster.
	machinePoolFields []string
	// disk is the field of a machine's root disk, and diskDefaults what the installer gives it.
	disk         string
	diskDefaults map[string]any
	// diskFields are those that a MachinePool shares with an install config.
	diskFields []string
	account    secret
	regions    []string
}

var clouds = []*cloud{
	{
		key: "aws", title: "AWS", machineType: "m5.xlarge", armMachineType: "m6g.xlarge",
		machineFields:     []string{"type", "zones", "amiID", "metadataService", "additionalSecurityGroupIDs"},
		machinePoolFields: []string{"subnets", "userTags", "spotMarketOptions"},
		disk:              "rootVolume", diskDefaults: map[string]any{"size": int64(120), "type": "gp3"},
		diskFields: []string{"size", "type", "iops", "kmsKeyARN"},
		account:    secret{suffix: "-creds", keyPath: "awsKeyPath", defaultKey: "secret/data/hub/aws"},
		regions: strings.Fields(`
			af-south-1 ap-east-1 ap-east-2 ap-northeast-1 ap-northeast-2 ap-northeast-3 ap-south-1 ap-south-2
			ap-southeast-1 ap-southeast-2 ap-southeast-3 ap-southeast-4 ap-southeast-5 ap-southeast-6 ap-southeast-7
			ca-central-1 ca-west-1 cn-north-1 cn-northwest-1 eu-central-1 eu-central-2 eu-north-1 eu-south-1 eu-south-2
			eu-west-1 eu-west-2 eu-west-3 il-central-1 me-central-1 me-south-1 mx-central-1 sa-east-1
			us-east-1 us-east-2 us-gov-east-1 us-gov-west-1 us-west-1 us-west-2`),
	},
	{
		key: "azure", title: "Azure", machineType: "Standard_D8s_v3", armMachineType: "Standard_D8ps_v5",
		machineFields:     []string{"type", "zones", "osImage", "vmNetworkingType"},
		machinePoolFields: []string{"networkResourceGroupName", "virtualNetwork", "computeSubnet", "outboundType", "osImageID"},
		disk:              "osDisk", diskDefaults: map[string]any{"diskSizeGB": int64(128)},
		diskFields: []string{"diskSizeGB", "diskType", "diskEncryptionSet"},
		account: secret{
			suffix: "-creds", keyPath: "azureKeyPath", defaultKey: "secret/data/hub/azureOsServicePrincipal",
			variable: "azureOsServicePrincipal", file: "osServicePrincipal.json",
		},
		regions: strings.Fields(`
			australiacentral australiacentral2 australiaeast australiasoutheast austriaeast belgiumcentral brazilsouth
			brazilsoutheast canadacentral canadaeast centralindia centralus chilecentral eastasia eastus eastus2
			francecentral francesouth germanynorth germanywestcentral indonesiacentral israelcentral italynorth
			japaneast japanwest koreacentral koreasouth malaysiawest mexicocentral newzealandnorth northcentralus
			northeurope norwayeast norwaywest polandcentral qatarcentral southafricanorth southafricawest
			southcentralus southeastasia southindia spaincentral swedencentral switzerlandnorth switzerlandwest
			uaecentral uaenorth uksouth ukwest usgovarizona usgovtexas usgovvirginia
			westcentralus westeurope westindia westus westus2 westus3`),
	},
	{
		key: "gcp", title: "Google Cloud", machineType: "n2-standard-4", armMachineType: "t2a-standard-4",
		machineFields:     []string{"type", "zones", "secureBoot", "onHostMaintenance", "serviceAccount", "tags"},
		machinePoolFields: []string{"networkProjectID", "userTags"},
		disk:              "osDisk", diskDefaults: map[string]any{"diskSizeGB": int64(128)},
		diskFields: []string{"diskSizeGB", "diskType", "encryptionKey"},
		account: secret{
			suffix: "-creds", keyPath: "gcpKeyPath", defaultKey: "secret/data/hub/gcpOsServiceAccount",
			variable: "gcpOsServiceAccount", file: "osServiceAccount.json",
		},
		regions: strings.Fields(`
			africa-south1 asia-east1 asia-east2 asia-northeast1 asia-northeast2 asia-northeast3 asia-south1 asia-south2
			asia-southeast1 asia-southeast2 australia-southeast1 australia-southeast2 europe-central2 europe-north1
			europe-north2 europe-southwest1 europe-west1 europe-west2 europe-west3 europe-west4 europe-west6 europe-west8
			europe-west9 europe-west10 europe-west12 me-central1 me-central2 me-west1 northamerica-northeast1
			northamerica-northeast2 northamerica-south1 southamerica-east1 southamerica-west1
			us-central1 us-east1 us-east4 us-east5 us-south1 us-west1 us-west2 us-west3 us-west4`),
	},
}

// cloudOf returns the first cloud that a platform field names, or nil.
func cloudOf(platform map[string]any) *cloud {
	for _, c := range clouds {
		if platform[c.key] != nil {
			return c
		}
	}
	return nil
}
