with page_views as (

    select * from {{ ref('stg_news__page_views') }}

),

versions as (

    select * from {{ ref('snap_articles') }}

)

select
    versions.category,
    count(*) as views
from page_views
inner join versions
    on
        page_views.article_id = versions.article_id
        and page_views.viewed_at >= versions.dbt_valid_from
        and (page_views.viewed_at < versions.dbt_valid_to or versions.dbt_valid_to is null)
group by versions.category
