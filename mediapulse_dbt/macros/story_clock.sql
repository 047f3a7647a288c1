{#
    dbt asks this macro for the time when it stamps a snapshot or measures freshness. Here it answers
    with the story's clock, which `mediapulse data advance` moves. A project at work would not have it.
#}
{% macro duckdb__current_timestamp() -%}
    (select now from meta.clock)
{%- endmacro %}
