{# The address in production, and elsewhere a mask that is the same however the address was typed. #}
{% macro mask_email(column) -%}
    {%- if target.name == 'prod' -%}
        {{ column }}
    {%- else -%}
        md5(lower(trim({{ column }})))
    {%- endif -%}
{%- endmacro %}
