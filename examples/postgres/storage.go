package main

import (
	"fmt"

	"github.com/c-bata/goptuna"
	rdb "github.com/c-bata/goptuna/rdb.v2"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// openStudy joins the named study, after creating it and its tables if need be.
func openStudy(url, name string, options ...goptuna.StudyOption) (study *goptuna.Study, err error) {
	db, err := gorm.Open(postgres.Open(url), &gorm.Config{Logger: logger.Discard})
	if err != nil {
		return nil, err
	}
	// Workers that start together would race to create the same things. The lock
	// lasts as long as the transaction, which does nothing else.
	err = db.Transaction(func(lock *gorm.DB) error {
		if err := lock.Exec("SELECT pg_advisory_xact_lock(hashtext('goptuna setup'))").Error; err != nil {
			return err
		}
		// A migration locks tables, so it must not be repeated while others work.
		if !db.Migrator().HasTable("trial_values") { // the last that it creates
			if err := rdb.RunAutoMigrate(db); err != nil {
				return fmt.Errorf("creating goptuna's tables: %w", err)
			}
		}
		study, err = goptuna.CreateStudy(name, append(options, goptuna.StudyOptionStorage(rdb.NewStorage(db)), goptuna.StudyOptionLoadIfExists(true))...)
		return err
	})
	return study, err
}
