{% macro day_spine(relation, column) -%}
    select cast(unnest(generate_series(first_day, last_day, interval 1 day)) as date) as date_day
    from (select min({{ column }}) as first_day, max({{ column }}) as last_day from {{ relation }})
{%- endmacro %}
