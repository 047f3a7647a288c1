select
    article_id,
    count(*) as row_count
from {{ source('news', 'articles') }}
group by article_id
having count(*) > 1
order by row_count desc
