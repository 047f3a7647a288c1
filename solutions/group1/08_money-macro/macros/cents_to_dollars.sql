{# The brackets keep an argument such as `a - b` together. #}
{% macro cents_to_dollars(cents, decimals=2) -%}
    cast(round(({{ cents }}) / 100, {{ decimals }}) as decimal(18, {{ decimals }}))
{%- endmacro %}
