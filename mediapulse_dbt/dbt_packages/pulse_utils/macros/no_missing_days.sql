{% test no_missing_days(model, column_name) %}

    select {{ column_name }} as last_day_before_gap
    from {{ model }}
    qualify date_diff('day', {{ column_name }}, lead({{ column_name }}) over (order by {{ column_name }})) > 1

{% endtest %}
