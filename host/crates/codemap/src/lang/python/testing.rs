//! How tests of Python are found and run.

use crate::lang::testing::Testing;
use crate::query::is_listed;
use crate::tree::file_name;

pub const TESTING: Testing = Testing {
    is_runnable: |path, _| is_listed("test_*.py *_test.py tests.py", file_name(path)),
    settings: "pytest.ini .pytest.ini pytest.toml tox.ini setup.py settings.py noxfile.py .python-version",
    preloaded: "conftest.py",
    implicit: "__*__ pytest_* setUp* tearDown*",
    reflection: "getattr attrgetter methodcaller getmembers",
    drivers: "*client *Client *live_server call_command CliRunner",
    ..Testing::BY_NAME
};
