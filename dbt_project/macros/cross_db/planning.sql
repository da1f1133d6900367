{# PostgreSQL's defaults suit short transactions, and it plans blindly on a table that was just built. #}
{% macro before_model() -%}
    {{ "set local jit = off; set local work_mem = '128MB'; set local enable_nestloop = off" if target.type == 'postgres' }}
{%- endmacro %}

{% macro after_model() -%}
    {{ 'analyze ' ~ this if target.type == 'postgres' and config.get('materialized') != 'view' }}
{%- endmacro %}
