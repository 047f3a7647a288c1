-- Each article has one open version, which starts at the updated_at that staging has today.

select articles.article_id
from {{ ref('stg_news__articles') }} as articles
left join {{ ref('snap_articles') }} as versions
    on articles.article_id = versions.article_id and versions.dbt_valid_to is null
group by articles.article_id
having count(*) != 1 or bool_or(versions.dbt_valid_from is distinct from articles.updated_at)
