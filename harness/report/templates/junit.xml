<?xml version="1.0" encoding="UTF-8"?>
{# As with ctest, a lab that is missing or unsettled is reported as failed, never as skipped. #}
<testsuite name="{{ student }}" tests="{{ length(labs) }}" failures="{{ failures }}" errors="0" skipped="0">
{% for lab in labs %}
<testcase name="{{ lab.id }}" classname="{{ student }}" time="{{ lab.seconds }}">
{% if not lab.passed %}
<failure message="{{ lab.summary }}"/>
{% endif %}
<system-out>{{ lab.text }}</system-out>
</testcase>
{% endfor %}
</testsuite>
