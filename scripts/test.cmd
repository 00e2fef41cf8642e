@echo off
rem Run the tests. --all adds the slow ones that drive a browser. Other arguments go to pytest.
setlocal
set /p wanted=<"%~dp0..\.python-version"
set launcher=python
py -%wanted% -c "" >nul 2>&1 && set launcher=py -%wanted%
if defined PYTHON set launcher="%PYTHON%"
%launcher% "%~dp0launch.py" test %*
exit /b %errorlevel%
