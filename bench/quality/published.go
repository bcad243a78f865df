package quality

// publishedTarget is the gap to which the published running times refer.
const publishedTarget = 1e-7

var publishedFunctions = [...]int{1, 2, 8, 10, 15}

// A publication holds the expected running times of an implementation of one of
// our methods, by dimension and then for each of publishedFunctions. 0 means
// that no trial succeeded, or that there is no data.
type publication struct {
	method, name string
	evals        map[int][len(publishedFunctions)]float64
}

// publications come from the result tables of the COCO platform, at
// github.com/numbbo/ppdata-archive (bbob/2009 and bbob/2012) and
// github.com/CMA-ES/lq-cma (pap-gecco2019), rounded to three digits.
var publications = []publication{
	{"cmaes", "CMA-ES (2019)", map[int][5]float64{
		5:  {616, 1380, 1930, 1400, 16_600},
		10: {1290, 4000, 5210, 3930, 67_000},
		20: {2480, 13_300, 19_400, 13_100, 230_000},
		40: {4700, 50_900, 70_000, 51_100, 846_000},
	}},
	{"cmaes", "BIPOP-CMA-ES (2009)", map[int][5]float64{
		5:  {647, 2080, 2260, 2070, 25_200},
		10: {1330, 5940, 6190, 5820, 105_000},
		20: {2470, 19_500, 20_700, 19_400, 460_000},
		40: {4800, 72_300, 93_600, 73_300, 1_100_000},
	}},
	{"xnes", "xNES (2012)", map[int][5]float64{
		5:  {1340, 2170, 3490, 2200, 491_000},
		10: {5490, 8330, 10_100, 8330, 0},
		20: {23_500, 34_400, 42_600, 34_300, 0},
		40: {106_000, 153_000, 189_000, 153_000, 0},
	}},
	{"snes", "SNES (2012)", map[int][5]float64{
		5:  {827, 1260, 1_720_000, 0, 447_000},
		10: {1750, 2570, 0, 0, 0},
		20: {3700, 5390, 0, 0, 0},
		40: {8380, 11_800, 0, 0, 0},
	}},
}
