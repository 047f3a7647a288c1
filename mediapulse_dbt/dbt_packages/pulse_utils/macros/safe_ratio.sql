{% macro safe_ratio(part, whole) -%}
    round(({{ part }}) / nullif({{ whole }}, 0), 4)
{%- endmacro %}
