//! How tests of Ruby are found and run.

use crate::lang::testing::Testing;

pub const TESTING: Testing = Testing {
    settings: ".rspec .ruby-version",
    preloaded: "spec_helper.rb rails_helper.rb test_helper.rb",
    implicit: "to_* each call inspect hash method_missing respond_to_missing? included extended inherited",
    reflection: "send public_send __send__",
    drivers: "get post put patch delete visit",
    ..Testing::BY_NAME
};
