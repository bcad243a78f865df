// Postgres is a worker of a hyperparameter study that lives in PostgreSQL. Start
// it on as many machines as you like, and stop or add workers at any time:
//
//	export DATABASE_URL='postgres://user@host/database'
//	go run . -study demo -trials 100
//
// It prints a line when a trial has drawn its parameters, and one when its
// result is stored.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"time"

	"github.com/c-bata/goptuna"
	"github.com/natgrad/natgrad/nes"
	"github.com/natgrad/natgrad/nes/sampler"
)

func main() {
	name := flag.String("study", "demo", "the `name` of the study to create or join")
	trials := flag.Int("trials", 100, "the number of trials for this worker")
	training := flag.Duration("training", 100*time.Millisecond, "how long a trial pretends to train")
	flag.Parse()
	log.SetFlags(0)
	if err := run(os.Getenv("DATABASE_URL"), *name, *trials, *training); err != nil {
		log.Fatal(err)
	}
}

func run(url, name string, trials int, training time.Duration) error {
	if url == "" {
		return errors.New("DATABASE_URL is not set; give it as postgres://user@host/database")
	}
	// Every worker has the same method and settings, the seed included.
	s, err := sampler.New(nes.CMAES{}, sampler.Config{Seed: 42})
	if err != nil {
		return err
	}
	study, err := openStudy(url, name, goptuna.StudyOptionSampler(s), goptuna.StudyOptionLogger(nil))
	if err != nil {
		return err
	}
	for range trials {
		var number int
		var loss float64
		err := study.Optimize(func(trial goptuna.Trial) (_ float64, err error) {
			if loss, err = objective(trial); err != nil {
				return 0, err
			}
			if number, err = trial.Number(); err != nil {
				return 0, err
			}
			fmt.Println("training", number)
			time.Sleep(training)
			return loss, nil
		}, 1)
		if err != nil {
			return err
		}
		fmt.Println("finished", number, loss)
	}
	return nil
}

// objective stands in for a model's validation loss. It is 0 at 0.01, 0.9 and 3.
func objective(trial goptuna.Trial) (float64, error) {
	rate, err1 := trial.SuggestLogFloat("rate", 1e-6, 1)
	momentum, err2 := trial.SuggestFloat("momentum", 0, 1)
	layers, err3 := trial.SuggestInt("layers", 1, 8)
	a, b, c := math.Log10(rate/0.01), 5*(momentum-0.9), float64(layers-3)/2
	return a*a + b*b + c*c, errors.Join(err1, err2, err3)
}
