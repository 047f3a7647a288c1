{# Text in lower case and without padding, or the fallback if it is NULL or blank. #}
{% macro clean_label(expression, fallback='unknown') -%}
    coalesce(nullif(lower(trim({{ expression }})), ''), '{{ fallback }}')
{%- endmacro %}
